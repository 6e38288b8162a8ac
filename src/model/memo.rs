//! Derived values that are kept from one process to the next.

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Digest, unpack};

/// It may lose any value at any time.
pub trait Memo: Send + Sync {
    /// The bytes last saved under `name`, if that was with the same `key`.
    fn read(&self, name: &str, key: Digest) -> Option<Bytes>;

    fn write(&self, name: &str, key: Digest, bytes: &[u8]);
}

/// Keeps nothing.
pub struct NoMemo;

impl Memo for NoMemo {
    fn read(&self, _: &str, _: Digest) -> Option<Bytes> {
        None
    }

    fn write(&self, _: &str, _: Digest, _: &[u8]) {}
}

impl dyn Memo + '_ {
    pub fn load<T: DeserializeOwned>(&self, name: &str, key: Digest) -> Option<T> {
        unpack(&self.read(name, key)?)
    }

    /// `key` must cover all that `value` depends on.
    pub fn save(&self, name: &str, key: Digest, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.write(name, key, &bytes);
        }
    }
}
