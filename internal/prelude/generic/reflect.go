package generic

import "reflect"

func ReflectTypeFor[T any]() reflect.Type {
	var p any = new(T)
	return reflect.TypeOf(p).Elem()
}

func ReflectTypeAssert[T any](v reflect.Value) (T, bool) {
	t, ok := v.Interface().(T)
	return t, ok
}
