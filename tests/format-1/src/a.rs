const N: u8 = 2;
pub fn f(a: (u8,)) -> u8 {
    let g = |x| { x + N };
    match a { (0,) => { 1 } _ => g(a.0), }
}
