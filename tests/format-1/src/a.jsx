export function f(a) { return <b>  hi {a}</b>; }
