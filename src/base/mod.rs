//! Small values and text routines that every layer shares.

pub mod change;
pub mod dates;
pub mod diff;
mod digest;
pub mod encoding;
mod fences;
pub mod limits;
mod mutex;
mod packed;
mod path;
mod progress;
pub mod secret_names;
pub mod secrets;
pub mod text;
pub mod tokens;
pub mod words;

pub use digest::Digest;
pub use fences::Fences;
pub use mutex::lock;
pub use packed::{Blob, Packed, PackedText, unpack};
pub use path::RelPath;
pub use progress::{Progress, Silent};
pub use text::Lines;
