func f(_ a: Int) -> Int { return a + 1 }
