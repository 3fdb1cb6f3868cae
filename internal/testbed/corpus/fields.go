package corpus

// The declarations in Model.java and JdkModel.java.

func (base) JavaFields() []string      { return []string{"long id", "String kind"} }
func (eventBase) JavaFields() []string { return []string{"long id"} }
func (item) JavaFields() []string      { return []string{"String sku", "int count"} }

func (order) JavaFields() []string {
	return []string{
		"long orderId", "String customer", "String coupon", "int quantity", "Long parentId", "double total", "boolean paid",
		"Status status", "Date createdAt", "List<Item> items",
	}
}

func (primitives) JavaFields() []string {
	return []string{
		"boolean flag", "byte tiny", "short small", "char letter", "int medium", "long large", "float single", "double wide",
	}
}

func (boxes) JavaFields() []string {
	return []string{
		"Boolean flag", "Byte tiny", "Short small", "Character letter", "Integer medium", "Long large", "Float single", "Double wide",
		"String text", "byte[] data", "UUID id",
	}
}

func (names) JavaFields() []string {
	return []string{
		"int id", "int orderId", "int httpServer", "int userIds", "int URL", "int _hidden", "int renamed", "boolean isPaid",
	}
}

func (shadow) JavaFields() []string { return []string{"long id"} }

func (times) JavaFields() []string {
	return []string{
		"Instant at", "LocalDate day", "LocalDateTime local", "List<Instant> history", "Object boxedDay",
	}
}

func (dates) JavaFields() []string {
	return []string{"Date created", "Date updated", "Timestamp stamp"}
}
func (formatted) JavaFields() []string {
	return []string{"LocalDateTime local", "LocalDate day", "Date created"}
}
func (amounts) JavaFields() []string { return []string{"BigDecimal price", "List<BigDecimal> parts"} }

func (enums) JavaFields() []string {
	return []string{
		"Status status", "TimeUnit unit", "Priority priority", "List<Status> statuses", "List<Priority> priorities",
		"TreeMap<Status, Integer> counts",
	}
}

func (containers) JavaFields() []string {
	return []string{
		"List<String> strings", "List<Long> longs", "List<Item> items", "List<List<String>> nested", "List<byte[]> blobs",
		"List<Money> prices", "Set<String> tags", "Set<Long> ids", "Map<String, String> labels", "Map<Long, Item> byId",
		"Map<String, List<Long>> groups", "Map<UUID, Set<Integer>> members",
	}
}

func (concrete) JavaFields() []string {
	return []string{
		"ArrayList<String> arrayList", "LinkedList<Long> linkedList", "LinkedHashSet<String> linkedSet", "TreeSet<String> treeSet",
		"HashMap<String, Integer> hashMap", "LinkedHashMap<String, Item> linkedMap", "TreeMap<String, Long> treeMap",
		"TreeMap<UUID, Short> byUuid", "TreeMap<Integer, String> byNumber", "ConcurrentHashMap<String, String> concurrent",
	}
}

func (arrayFields) JavaFields() []string {
	return []string{
		"boolean[] flags", "short[] shorts", "int[] ints", "long[] longs", "float[] floats", "double[] doubles", "String[] strings",
		"Long[] boxed", "Item[] items", "Money[] prices", "Status[] statuses", "UUID[] ids", "int[][] grid", "byte[][] blobs",
		"List<long[]> rows",
	}
}

func (money) JavaFields() []string { return []string{"long cents", "String currency"} }

func (point) JavaFields() []string {
	return []string{
		"int y", "int x", "Long weight", "List<String> tags", "Money price", "Item item", "Map<String, Long> scores",
	}
}

func (finals) JavaFields() []string {
	return []string{"Money price", "Point point", "List<Point> points"}
}

func (loose) JavaFields() []string {
	return []string{
		"Object anything", "Object text", "Object number", "Object price", "Object strings", "List<Object> mixed",
		"List<Object> longs", "Map<String, Object> extras", "Object[] args",
	}
}

func (shipped) JavaFields() []string   { return []string{"String carrier"} }
func (*refunded) JavaFields() []string { return []string{"long cents"} }
func (envelope) JavaFields() []string  { return []string{"Event first", "List<Event> rest"} }
func (box[V]) JavaFields() []string    { return []string{"V value"} }

func (task[P]) JavaFields() []string {
	return []string{
		"P payload", "List<P> history", "Map<String, P> byName", "Box<P> box", "long delay", "TimeUnit unit",
	}
}

func (retriedTask[P]) JavaFields() []string { return []string{"int attempt"} }
func (wrapped[V]) JavaFields() []string     { return []string{"V value", "Box<String> box"} }

func (generics) JavaFields() []string {
	return []string{
		"Task<String> text", "Task<Long> number", "Task<Item> item", "Task<List<String>> list", "List<Box<String>> boxes",
		"Map<String, Box<Long>> named", "Box<String>[] array", "Box<Box<String>> twice", "Wrapped<String> wrapped",
		"RetriedTask<String> retried",
	}
}

func (node) JavaFields() []string   { return []string{"int value", "Node next", "List<Node> children"} }
func (blank) JavaFields() []string  { return nil }
func (blanks) JavaFields() []string { return []string{"List<Blank> blanks"} }

func (jdkValues) JavaFields() []string {
	return []string{
		"Class<?> type", "List<Class<?>> types", "BigInteger big", "List<BigInteger> bigs", "TimeUnit unit", "char[] letters",
		"Object boxed",
	}
}

func (clocks) JavaFields() []string {
	return []string{
		"Duration timeout", "List<Duration> pauses", "LocalTime opens", "List<LocalTime> hours", "OffsetDateTime offset",
		"ZonedDateTime zoned", "List<ZonedDateTime> meetings",
	}
}

func (enumSets) JavaFields() []string {
	return []string{
		"EnumSet<Status> statuses", "EnumSet<Priority> priorities", "EnumSet<Wide> wide", "List<EnumSet<Status>> each",
	}
}

func (enumMaps) JavaFields() []string {
	return []string{"EnumMap<Status, Long> counts", "EnumMap<TimeUnit, Item> items"}
}

func (views) JavaFields() []string {
	return []string{
		"List<Item> items", "Map<String, Long> labels", "List<List<String>> rows", "Set<String> tags", "String title",
	}
}

func (subclasses) JavaFields() []string {
	return []string{
		"Attributes attributes", "TagList tags", "Ranking ranking", "Bag<Long> bag", "List<TagList> lists",
	}
}

func (hooked) JavaFields() []string {
	return []string{
		"BigDecimal price", "BigDecimal discount", "List<BigDecimal> parts", "long number", "Long boxed", "Item article",
	}
}
