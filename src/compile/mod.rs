//! The compiled facts, as pages and indexes.
