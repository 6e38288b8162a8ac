//! Statements are linked if they rest on the same change, directly or through others. A task that
//! has all of them shows no diff that another task shows again.

use rustc_hash::FxHashMap;

use super::Open;

/// Hands out each of some statements once, by its index.
pub struct Linked {
    changes: Vec<Vec<String>>,
    resting_on: FxHashMap<String, Vec<usize>>,
    is_taken: Vec<bool>,
}

impl Linked {
    pub fn new(statements: &[Open]) -> Self {
        let changes_of = |open: &Open| Vec::from_iter(open.changes().cloned());
        let changes = Vec::from_iter(statements.iter().map(changes_of));
        let mut resting_on: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, own) in changes.iter().enumerate() {
            for change in own {
                resting_on.entry(change.clone()).or_default().push(index);
            }
        }
        Self {
            changes,
            resting_on,
            is_taken: vec![false; statements.len()],
        }
    }

    /// Each of `starts` that is not yet taken, followed by all that it is linked to, nearest first.
    pub fn take(&mut self, starts: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut taken = Vec::new();
        let mut next = 0;
        for start in starts {
            if !std::mem::replace(&mut self.is_taken[start], true) {
                taken.push(start);
            }
            while let Some(&index) = taken.get(next) {
                next += 1;
                for change in &self.changes[index] {
                    for other in self.resting_on.remove(change).unwrap_or_default() {
                        if !std::mem::replace(&mut self.is_taken[other], true) {
                            taken.push(other);
                        }
                    }
                }
            }
        }
        taken
    }
}
