package classfile

import "encoding/binary"

// The instructions that this package looks for.
const (
	opConstNull     = 0x01
	opIntMinusOne   = 0x02
	opIntZero       = 0x03
	opIntFive       = 0x08
	opLongZero      = 0x09
	opLongOne       = 0x0a
	opBytePush      = 0x10
	opShortPush     = 0x11
	opLoadConstant  = 0x12
	opLoadConstantW = 0x13
	opLoadConstant2 = 0x14
	opLoadFirst     = 0x15 // iload
	opLoadLast      = 0x19 // aload
	opLoadNFirst    = 0x1a // iload_0
	opLoadThis      = 0x2a
	opLoadArgument  = 0x2b // aload_1
	opLoadNLast     = 0x2d // aload_3
	opDup           = 0x59
	opIncrement     = 0x84
	opTableSwitch   = 0xaa
	opLookupSwitch  = 0xab
	opReturnFirst   = 0xac
	opReturnLast    = 0xb0
	opReturnVoid    = 0xb1
	opGetStatic     = 0xb2
	opPutStatic     = 0xb3
	opGetField      = 0xb4
	opPutField      = 0xb5
	opInvokeVirtual = 0xb6
	opInvokeSpecial = 0xb7
	opInvokeStatic  = 0xb8
	opNew           = 0xbb
	opWide          = 0xc4
)

// operandSizes has a digit for each opcode, in groups of sixteen.
const operandSizes = "" +
	"0000000000000000" + "1212211111000000" + "0000000000000000" + "0000001111100000" +
	"0000000000000000" + "0000000000000000" + "0000000000000000" + "0000000000000000" +
	"0000200000000000" + "0000000002222222" + "2222222221000000" + "0022222224421200" +
	"2200032244000000" + "0000000000000000" + "0000000000000000" + "0000000000000000"

type instruction struct {
	op      byte
	operand uint16
}

func (in *input) instructions(code []byte) (list []instruction) {
	in.charge(4 * len(code))
	in.within(code, func() {
		for len(in.buf) > 0 && in.err == nil {
			op := in.u1()
			operand := in.uint(uint32(operandSizes[op] - '0'))
			if op == opInvokeDynamic { // two zeros follow its index
				operand >>= 16
			}
			list = append(list, instruction{op, uint16(operand)})
			switch op {
			case opWide:
				if in.u1() == opIncrement {
					in.u2()
				}
				in.u2()
			case opTableSwitch, opLookupSwitch:
				in.bytes(uint32(len(in.buf)-len(code))%4 + 4) // padding, and the default
				if first := in.u4(); op == opLookupSwitch {
					in.bytes(8 * first)
				} else {
					in.bytes(4 * (in.u4() - first + 1))
				}
			}
		}
	})
	return list
}

// literal returns what an instruction pushes, if that is a constant.
func (in *input) literal(i instruction) (value any, ok bool) {
	switch {
	case i.op >= opIntMinusOne && i.op <= opIntFive:
		return int64(i.op) - opIntZero, true
	case i.op == opLongZero, i.op == opLongOne:
		return int64(i.op - opLongZero), true
	case i.op == opBytePush:
		return int64(int8(i.operand)), true
	case i.op == opShortPush:
		return int64(int16(i.operand)), true
	case i.op == opLoadConstant, i.op == opLoadConstantW, i.op == opLoadConstant2:
		return in.constant(i.operand), true
	default: // one value, but not one that anybody asks for
		return nil, i.op >= opConstNull && i.op < opBytePush || i.op == opGetStatic
	}
}

// local returns the variable that an instruction loads.
func (i instruction) local() (slot int, ok bool) {
	if i.op >= opLoadNFirst && i.op <= opLoadNLast {
		return int(i.op-opLoadNFirst) % 4, true
	}
	return int(i.operand), i.op >= opLoadFirst && i.op <= opLoadLast
}

// soleCall returns the method in a body that is only "argument.method()".
func (in *input) soleCall(code []byte) (method string) {
	if len(code) == 5 && code[0] == opLoadArgument && code[1] == opInvokeVirtual && code[4] == opReturnVoid {
		_, method, _ = in.reference(binary.BigEndian.Uint16(code[2:]), tagMethod)
	}
	return method
}
