package when

import (
	"reflect"
	"time"
)

// Shifted returns a copy of a value with a duration added to every non-zero time in it, at any depth. That includes
// RFC 3339 strings in decoded JSON.
func Shifted[T any](value T, by time.Duration) T {
	if by != 0 {
		shift(reflect.ValueOf(&value).Elem(), by)
	}
	return value
}

// shift adds a duration to the times in v. It copies pointers, slices and maps first, so the original is not changed.
func shift(v reflect.Value, by time.Duration) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	shiftedCopy := func(of reflect.Value) reflect.Value {
		clone := reflect.New(of.Type()).Elem()
		clone.Set(of)
		shift(clone, by)
		return clone
	}
	switch v.Kind() {
	case reflect.Struct:
		if t, isTime := v.Interface().(time.Time); isTime {
			if !t.IsZero() {
				v.Set(reflect.ValueOf(t.Add(by)))
			}
			return
		}
		for i := range v.NumField() {
			shift(v.Field(i), by)
		}
	case reflect.Pointer:
		v.Set(shiftedCopy(v.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			shift(v.Index(i), by)
		}
	case reflect.Map:
		clone := reflect.MakeMap(v.Type())
		for key, item := range v.Seq2() {
			clone.SetMapIndex(key, shiftedCopy(item))
		}
		v.Set(clone)
	case reflect.Interface:
		text, _ := v.Interface().(string)
		if t, err := time.Parse(time.RFC3339, text); err == nil && !t.IsZero() {
			v.Set(reflect.ValueOf(t.Add(by).Format(time.RFC3339Nano)))
		} else {
			v.Set(shiftedCopy(v.Elem()))
		}
	}
}
