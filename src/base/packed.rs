//! Lists and texts that are deserialized on first use, so that loading thousands from the cache is cheap.

use std::cell::RefCell;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

thread_local! {
    /// What [`unpack`] is reading. serde has no other way to hand it to a field.
    static INPUT: RefCell<Option<Bytes>> = const { RefCell::new(None) };
}

/// Deserializes a value. Each [`Blob`] and [`Packed`] in it shares `input`, and copies nothing.
pub fn unpack<T: DeserializeOwned>(input: &Bytes) -> Option<T> {
    let outer = INPUT.replace(Some(input.clone()));
    let value = postcard::from_bytes(input).ok();
    INPUT.set(outer);
    value
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blob(Bytes);

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into_boxed_slice().into())
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        let shared = INPUT.with_borrow(|input| {
            let input = input.as_ref()?;
            let is_inside = input.as_ptr_range().contains(&bytes.as_ptr());
            is_inside.then(|| input.slice_ref(bytes))
        });
        Ok(Self(
            shared.unwrap_or_else(|| Bytes::copy_from_slice(bytes)),
        ))
    }
}

/// It is used as a `Vec` is.
#[derive(Clone)]
pub struct Packed<T> {
    /// The serialized items. Empty once `items` have been changed.
    bytes: Blob,
    items: OnceLock<Vec<T>>,
}

impl<T: Serialize> Packed<T> {
    /// Keeps only the serialized form, which is far smaller.
    pub fn of(items: &[T]) -> Self {
        Self {
            bytes: postcard::to_stdvec(items).unwrap_or_default().into(),
            items: OnceLock::new(),
        }
    }
}

impl<T> From<Vec<T>> for Packed<T> {
    fn from(items: Vec<T>) -> Self {
        Self {
            bytes: Blob::default(),
            items: items.into(),
        }
    }
}

impl<T: DeserializeOwned> Deref for Packed<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        self.items
            .get_or_init(|| unpack(&self.bytes.0).unwrap_or_default())
    }
}

impl<T: DeserializeOwned> DerefMut for Packed<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        let bytes = std::mem::take(&mut self.bytes);
        self.items
            .get_or_init(|| unpack(&bytes.0).unwrap_or_default());
        self.items.get_mut().expect("it was just set")
    }
}

impl<'a, T: DeserializeOwned> IntoIterator for &'a Packed<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Serialize> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.items.get() {
            Some(items) if self.bytes.is_empty() => Self::of(items).bytes.serialize(serializer),
            _ => self.bytes.serialize(serializer),
        }
    }
}

impl<'de, T> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self {
            bytes: Blob::deserialize(deserializer)?,
            items: OnceLock::new(),
        })
    }
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self {
            bytes: Blob::default(),
            items: OnceLock::new(),
        }
    }
}

impl<T: DeserializeOwned + PartialEq> PartialEq for Packed<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: DeserializeOwned + fmt::Debug> fmt::Debug for Packed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// It is read as a `String` is.
#[derive(Clone, Default)]
pub struct PackedText {
    /// Empty unless it was loaded.
    bytes: Blob,
    text: OnceLock<String>,
}

impl From<String> for PackedText {
    fn from(text: String) -> Self {
        Self {
            bytes: Blob::default(),
            text: text.into(),
        }
    }
}

impl PackedText {
    /// In bytes. It decodes nothing.
    pub fn len(&self) -> usize {
        self.text.get().map_or(self.bytes.len(), String::len)
    }
}

impl Deref for PackedText {
    type Target = String;

    fn deref(&self) -> &String {
        self.text
            .get_or_init(|| String::from_utf8_lossy(&self.bytes).into_owned())
    }
}

impl Serialize for PackedText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.text.get() {
            Some(text) => serializer.serialize_bytes(text.as_bytes()),
            None => self.bytes.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for PackedText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self {
            bytes: Blob::deserialize(deserializer)?,
            text: OnceLock::new(),
        })
    }
}

impl PartialEq for PackedText {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for PackedText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved(list: &Packed<String>) -> Bytes {
        postcard::to_stdvec(list).unwrap().into()
    }

    #[test]
    fn a_loaded_list_shares_its_input_and_is_saved_with_its_changes() {
        let input = saved(&Packed::of(&["a".to_owned()]));
        let mut list: Packed<String> = unpack(&input).unwrap();
        assert!(list.items.get().is_none());
        assert!(input.as_ptr_range().contains(&list.bytes.as_ptr()));

        list.push("b".to_owned());
        let list: Packed<String> = unpack(&saved(&list)).unwrap();
        assert_eq!(*list, ["a", "b"]);
    }
}
