//! The structure of code, without what a formatter may change.
