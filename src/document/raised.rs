//! Raised text, which is written with `^` so that it stays apart from what it follows.

/// The endings of ordinals, as in `2nd` and `1er`, and marks that are raised by their nature.
const PLAIN: [&str; 15] = [
    "st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "o", "a", "®", "™", "©", "",
];

pub fn needs_mark(text: &str) -> bool {
    !PLAIN.contains(&text.trim().to_lowercase().as_str())
}
