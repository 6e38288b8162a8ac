//! Results that depend on nothing but their key, kept between runs.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Digest, lock};
use crate::model::Past;

pub struct Memo<T> {
    name: &'static str,
    past: Arc<dyn Past>,
    /// Read from the cache on first use.
    table: Mutex<Option<Table<T>>>,
}

struct Table<T> {
    entries: FxHashMap<Digest, Entry<T>>,
    /// Counts the lookups.
    clock: u64,
    unsaved: usize,
}

/// Decoded when it is first asked for, and encoded when it is first saved.
struct Entry<T> {
    value: Option<Arc<T>>,
    bytes: Option<Bytes>,
    last_used: u64,
}

impl<T: Serialize + DeserializeOwned> Entry<T> {
    fn value(&mut self) -> Option<Arc<T>> {
        if self.value.is_none() {
            self.value = postcard::from_bytes(self.bytes.as_ref()?).ok();
        }
        self.value.clone()
    }

    fn bytes(&mut self) -> Option<&[u8]> {
        if self.bytes.is_none() {
            self.bytes = postcard::to_stdvec(self.value.as_ref()?)
                .ok()
                .map(Bytes::from);
        }
        self.bytes.as_deref()
    }
}

impl<T: Serialize + DeserializeOwned> Memo<T> {
    pub fn new(name: &'static str, past: &Arc<dyn Past>) -> Self {
        Self {
            name,
            past: Arc::clone(past),
            table: Mutex::new(None),
        }
    }

    pub fn get(&self, key: Digest) -> Option<Arc<T>> {
        self.with_table(|table| {
            let entry = table.entries.get_mut(&key)?;
            entry.last_used = table.clock;
            entry.value()
        })
    }

    pub fn has(&self, key: Digest) -> bool {
        self.with_table(|table| table.entries.contains_key(&key))
    }

    pub fn put(&self, key: Digest, value: T) -> Arc<T> {
        let value = Arc::new(value);
        self.with_table(|table| {
            let entry = Entry {
                value: Some(Arc::clone(&value)),
                bytes: None,
                last_used: table.clock,
            };
            table.entries.insert(key, entry);
            table.unsaved += 1;
        });
        value
    }

    /// No lock is held while `compute` runs.
    pub fn get_or(&self, key: Digest, compute: impl FnOnce() -> T) -> Arc<T> {
        self.get(key).unwrap_or_else(|| self.put(key, compute()))
    }

    /// How many entries are new since the last save.
    pub fn unsaved(&self) -> usize {
        lock(&self.table).as_ref().map_or(0, |table| table.unsaved)
    }

    /// Saves what is new, and forgets all but the `limit` entries that were used last.
    pub fn save(&self, limit: usize) {
        let mut guard = lock(&self.table);
        let Some(table) = guard.as_mut().filter(|table| table.unsaved > 0) else {
            return;
        };
        table.unsaved = 0;
        let mut entries: Vec<(Digest, Entry<T>)> = table.entries.drain().collect();
        entries.sort_unstable_by_key(|(_, entry)| std::cmp::Reverse(entry.last_used));
        entries.truncate(limit);
        let saved: Vec<(Digest, &[u8])> = entries
            .iter_mut()
            .filter_map(|(key, entry)| Some((*key, entry.bytes()?)))
            .collect();
        let bytes = postcard::to_stdvec(&saved);
        table.entries.extend(entries);
        drop(guard);
        if let Ok(bytes) = bytes {
            self.past.save(self.name, &bytes);
        }
    }

    fn with_table<R>(&self, work: impl FnOnce(&mut Table<T>) -> R) -> R {
        let mut guard = lock(&self.table);
        let table = guard.get_or_insert_with(|| self.load());
        table.clock += 1;
        work(table)
    }

    /// The file has the entries that were used last first.
    fn load(&self) -> Table<T> {
        let file = self.past.load(self.name).unwrap_or_default();
        let saved: Vec<(Digest, &[u8])> = postcard::from_bytes(&file).unwrap_or_default();
        let clock = saved.len() as u64;
        let entries = saved
            .into_iter()
            .rev()
            .zip(0..)
            .map(|((key, bytes), last_used)| {
                let entry = Entry {
                    value: None,
                    bytes: Some(file.slice_ref(bytes)),
                    last_used,
                };
                (key, entry)
            });
        Table {
            entries: entries.collect(),
            clock,
            unsaved: 0,
        }
    }
}
