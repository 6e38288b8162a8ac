//! A list that is deserialized on first use, so that loading thousands from the cache is cheap.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Packed<T> {
    #[serde(with = "serde_bytes")]
    bytes: Box<[u8]>,
    #[serde(skip)]
    items: OnceLock<Vec<T>>,
}

impl<T: Serialize> Packed<T> {
    pub fn of(items: &[T]) -> Self {
        Self {
            bytes: postcard::to_stdvec(items).unwrap_or_default().into(),
            items: OnceLock::new(),
        }
    }
}

impl<T> Packed<T> {
    /// The serialized items. Strings are stored verbatim, so one can search for a name here
    /// without deserializing anything.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<T: DeserializeOwned> Deref for Packed<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items
            .get_or_init(|| postcard::from_bytes(&self.bytes).unwrap_or_default())
    }
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self {
            bytes: Box::default(),
            items: OnceLock::new(),
        }
    }
}

impl<T> PartialEq for Packed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}
