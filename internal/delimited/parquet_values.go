package delimited

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// parquetWriter returns the function that appends a value of a type as a CSV
// would hold it.
func parquetWriter(t parquet.Type) func(text []byte, v parquet.Value) []byte {
	logical := t.LogicalType()
	if logical == nil {
		return appendPlain
	}
	switch kind := logical.Value.(type) {
	case *format.DateType:
		return func(text []byte, v parquet.Value) []byte {
			return time.Unix(86400*int64(v.Int32()), 0).UTC().AppendFormat(text, time.DateOnly)
		}
	case *format.TimestampType:
		perSecond := int64(time.Second / kind.Unit.Value.Duration())
		return func(text []byte, v parquet.Value) []byte {
			return appendTime(text, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
		}
	case *format.DecimalType:
		return func(text []byte, v parquet.Value) []byte { return appendDecimal(text, v, int(kind.Scale)) }
	case *format.Float16Type:
		return func(text []byte, v parquet.Value) []byte {
			return appendFloat(text, float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32()), 32)
		}
	case *format.UUIDType:
		return func(text []byte, v parquet.Value) []byte {
			b := v.ByteArray()
			return fmt.Appendf(text, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	case *format.IntType:
		if !kind.IsSigned {
			mask := uint64(math.MaxUint64) >> (64 - kind.BitWidth)
			return func(text []byte, v parquet.Value) []byte { return strconv.AppendUint(text, v.Uint64()&mask, 10) }
		}
	}
	return appendPlain
}

func appendPlain(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Int96: // Spark's timestamp: the nanoseconds of a day, and its Julian number
		const julian1970 = 2_440_588
		words := v.Int96()
		return appendTime(text, 86400*(int64(words[2])-julian1970), int64(words[1])<<32|int64(words[0]))
	case parquet.Float:
		return appendFloat(text, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(text, v.Double(), 64)
	}
	b := v.ByteArray()
	if utf8.Valid(b) {
		return append(text, b...)
	}
	// Bytes may be an id or a whole photo. Their hash tells them apart either way.
	sum := sha256.Sum256(b)
	return hex.AppendEncode(append(text, "bytes-"...), sum[:16])
}

// appendFloat writes a whole number as one, since pandas turns a column of ids
// with a hole in it into floats.
func appendFloat(text []byte, x float64, bits int) []byte {
	if x == math.Trunc(x) && math.Abs(x) < maxNumber {
		return strconv.AppendInt(text, int64(x), 10)
	}
	return strconv.AppendFloat(text, x, 'g', -1, bits)
}

func appendTime(text []byte, seconds, nanoseconds int64) []byte {
	return time.Unix(seconds, nanoseconds).UTC().AppendFormat(text, time.RFC3339Nano)
}

// appendDecimal writes a whole number, perhaps in big-endian two's complement,
// times ten to the power of -scale.
func appendDecimal(text []byte, v parquet.Value, scale int) []byte {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		text = appendPlain(text, v)
	} else {
		b := v.ByteArray()
		n := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		text = n.Append(text, 10)
	}
	if scale == 0 {
		return text
	}
	return strconv.AppendInt(append(text, 'e'), int64(-scale), 10)
}
