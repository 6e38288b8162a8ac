//! What uses what.
