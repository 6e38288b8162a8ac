package a

const (
	A = iota
	B
)

func f() int { return B * (1 + 2) }
