package corpus

// Each class in Model.java declares the serialVersionUID 1, and a record has 0.

func (base) JavaSerialVersionUID() int64            { return 1 }
func (eventBase) JavaSerialVersionUID() int64       { return 1 }
func (item) JavaSerialVersionUID() int64            { return 1 }
func (order) JavaSerialVersionUID() int64           { return 1 }
func (primitives) JavaSerialVersionUID() int64      { return 1 }
func (boxes) JavaSerialVersionUID() int64           { return 1 }
func (names) JavaSerialVersionUID() int64           { return 1 }
func (shadow) JavaSerialVersionUID() int64          { return 1 }
func (times) JavaSerialVersionUID() int64           { return 1 }
func (dates) JavaSerialVersionUID() int64           { return 1 }
func (formatted) JavaSerialVersionUID() int64       { return 1 }
func (amounts) JavaSerialVersionUID() int64         { return 1 }
func (enums) JavaSerialVersionUID() int64           { return 1 }
func (containers) JavaSerialVersionUID() int64      { return 1 }
func (concrete) JavaSerialVersionUID() int64        { return 1 }
func (arrayFields) JavaSerialVersionUID() int64     { return 1 }
func (money) JavaSerialVersionUID() int64           { return 1 }
func (finals) JavaSerialVersionUID() int64          { return 1 }
func (loose) JavaSerialVersionUID() int64           { return 1 }
func (shipped) JavaSerialVersionUID() int64         { return 1 }
func (*refunded) JavaSerialVersionUID() int64       { return 1 }
func (envelope) JavaSerialVersionUID() int64        { return 1 }
func (box[V]) JavaSerialVersionUID() int64          { return 1 }
func (task[P]) JavaSerialVersionUID() int64         { return 1 }
func (longTask) JavaSerialVersionUID() int64        { return 1 }
func (listTask) JavaSerialVersionUID() int64        { return 1 }
func (retriedTask[P]) JavaSerialVersionUID() int64  { return 1 }
func (generics) JavaSerialVersionUID() int64        { return 1 }
func (node) JavaSerialVersionUID() int64            { return 1 }
func (blank) JavaSerialVersionUID() int64           { return 1 }
func (blanks) JavaSerialVersionUID() int64          { return 1 }
func (point) JavaSerialVersionUID() int64           { return 0 }
func (wrapped[V]) JavaSerialVersionUID() int64      { return 0 }
func (jdkValues) JavaSerialVersionUID() int64       { return 1 }
func (clocks) JavaSerialVersionUID() int64          { return 1 }
func (enumSets) JavaSerialVersionUID() int64        { return 1 }
func (enumMaps) JavaSerialVersionUID() int64        { return 1 }
func (views) JavaSerialVersionUID() int64           { return 1 }
func (attributes) JavaSerialVersionUID() int64      { return 1 }
func (tagList) JavaSerialVersionUID() int64         { return 1 }
func (ranking) JavaSerialVersionUID() int64         { return 1 }
func (bag[E]) JavaSerialVersionUID() int64          { return 1 }
func (subclasses) JavaSerialVersionUID() int64      { return 1 }
func (page) JavaSerialVersionUID() int64            { return 1 }
func (hooked) JavaSerialVersionUID() int64          { return 1 }
func (fastjson2Object) JavaSerialVersionUID() int64 { return 1 }
func (fastjsonObject) JavaSerialVersionUID() int64  { return 1 }

// Hutool's classes declare these.

func (hutoolObject) JavaSerialVersionUID() int64 { return -330220388580734346 }
func (mapWrapper) JavaSerialVersionUID() int64   { return -7524578042008586382 }
func (hutoolConfig) JavaSerialVersionUID() int64 { return 119730355204738278 }
