fun f(a: Int): String {
    return "n$a"
}
