//! What is left to write.
