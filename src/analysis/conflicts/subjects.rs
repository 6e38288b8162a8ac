//! Which sentences have one subject, with terms weighed by how rare they are.
//!
//! Every weight depends on the whole wiki, so this runs again after each edit, over very many terms. Hence they are
//! numbered, and lie in flat lists.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::IMAGINED_SENTENCES;

/// A term that more sentences have is too common to look a sentence up by.
const MAX_SENTENCES_PER_TERM: u32 = 150;
/// A sentence is compared with those that share one of this many of its rarest terms.
const LOOKUP_TERMS: usize = 3;
/// Two sentences have one subject if they share this much of the shorter's weight, and of the longer's,
const MIN_SHARES: [f64; 2] = [0.75, 0.5];
/// and more than chance gives: this many times the logarithm of the number of sentences.
const WEIGHT_BEYOND_CHANCE: f64 = 1.9;

pub struct Subjects {
    /// Of each sentence.
    terms: Lists,
    sketches: Vec<Sketch>,
    weights: Vec<f64>,
    /// How many sentences the whole wiki has.
    total: usize,
    /// For each term, how many of all those sentences have it,
    counts: Vec<u32>,
    /// and which of these, the lightest first, if one may be looked up by it.
    holders: Lists,
    rarities: Vec<f64>,
}

/// Lists of numbers, end to end.
struct Lists {
    items: Vec<u32>,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
}

impl Lists {
    fn get(&self, index: usize) -> &[u32] {
        &self.items[self.bounds[index]..self.bounds[index + 1]]
    }

    fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}

/// A bit for each of some terms. Many terms share a bit.
#[derive(Default)]
struct Sketch([u64; 4]);

impl Sketch {
    fn add_if(&mut self, term: u32, condition: bool) {
        self.0[term as usize / 64 % 4] |= u64::from(condition) << (term % 64);
    }

    /// At least this many of its terms are not among those of `other`.
    fn count_missing_in(&self, other: &Self) -> u32 {
        let pairs = self.0.iter().zip(&other.0);
        pairs
            .map(|(own, theirs)| (own & !theirs).count_ones())
            .sum()
    }
}

impl Subjects {
    /// Each sentence is given as the hashes of its terms. They are some of the wiki's `total`, and `count_of` says how
    /// many of all those have a term.
    pub fn of(sentences: &[&[u32]], total: usize, count_of: impl Fn(u32) -> u32) -> Self {
        let (terms, hashes) = numbered(sentences);
        let counts: Vec<u32> = hashes.into_iter().map(count_of).collect();
        let rarity = |&count: &u32| ((total as f64 + IMAGINED_SENTENCES) / f64::from(count)).ln();
        let rarities: Vec<f64> = counts.iter().map(rarity).collect();
        let weigh = |index: usize| {
            let (mut sketch, mut weight) = (Sketch::default(), 0.0);
            for &term in terms.get(index) {
                sketch.add_if(term, true);
                weight += rarities[term as usize];
            }
            (sketch, weight)
        };
        let (sketches, weights): (Vec<Sketch>, Vec<f64>) =
            (0..terms.count()).into_par_iter().map(weigh).unzip();
        Self {
            holders: holders(&terms, &counts, &weights),
            terms,
            sketches,
            weights,
            total,
            counts,
            rarities,
        }
    }

    /// The sentences that are at least as long as the one at `index`, and have its subject.
    pub fn longer_with_same(&self, index: usize) -> Vec<usize> {
        let own = self.weights[index];
        let beyond_chance = WEIGHT_BEYOND_CHANCE * (self.total as f64).ln();
        let mut found = Vec::new();
        if own < beyond_chance {
            return found;
        }
        let terms = self.terms.get(index);
        // To lack many of the terms that weigh more than the mean is to lack too much. Most pairs end there.
        let mean = own / terms.len() as f64;
        let mut heavy = Sketch::default();
        for &term in terms {
            heavy.add_if(term, self.rarities[term as usize] >= mean);
        }
        let may_lack = (terms.len() as f64 * (1.0 - MIN_SHARES[0])) as u32;
        let has_same = |other: usize| {
            let theirs = self.weights[other];
            if own < theirs * MIN_SHARES[1] {
                return false;
            }
            let their_terms = self.terms.get(other);
            let shared_terms = terms.iter().filter(|term| their_terms.contains(term));
            let shared: f64 = shared_terms.map(|&term| self.rarities[term as usize]).sum();
            shared >= beyond_chance
                && shared >= own * MIN_SHARES[0]
                && shared >= theirs * MIN_SHARES[1]
        };
        for term in self.rarest(terms) {
            let holders = self.holders.get(term as usize).iter().rev();
            for other in holders.map(|&it| it as usize).take_while(|&it| it != index) {
                if heavy.count_missing_in(&self.sketches[other]) <= may_lack && has_same(other) {
                    found.push(other);
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The few of `terms` that a sentence is looked up by.
    fn rarest(&self, terms: &[u32]) -> impl Iterator<Item = u32> + use<> {
        // Each is a count and then a term, in one number.
        let mut least = [u64::MAX; LOOKUP_TERMS];
        for &term in terms {
            let count = self.counts[term as usize];
            let mut key = if is_for_lookup(count) {
                (u64::from(count) << 32) | u64::from(term)
            } else {
                u64::MAX
            };
            for kept in &mut least {
                (*kept, key) = (key.min(*kept), key.max(*kept));
            }
        }
        let keys = least.into_iter().filter(|&key| key != u64::MAX);
        keys.map(|key| key as u32)
    }
}

fn is_for_lookup(count: u32) -> bool {
    (2..=MAX_SENTENCES_PER_TERM).contains(&count)
}

/// The sentences with a number for each hash, and the hash of each number.
fn numbered(sentences: &[&[u32]]) -> (Lists, Vec<u32>) {
    let mut numbers: FxHashMap<u32, u32> = FxHashMap::default();
    let mut known: Vec<u32> = Vec::new();
    let mut items = Vec::with_capacity(sentences.iter().map(|hashes| hashes.len()).sum());
    let mut bounds = vec![0];
    for &hashes in sentences {
        for &hash in hashes {
            let number = *numbers.entry(hash).or_insert_with(|| {
                known.push(hash);
                known.len() as u32 - 1
            });
            items.push(number);
        }
        bounds.push(items.len());
    }
    (Lists { items, bounds }, known)
}

/// For each term the sentences that have it, or none if it is not for lookup.
fn holders(terms: &Lists, counts: &[u32], weights: &[f64]) -> Lists {
    let mut lengths = vec![0; counts.len()];
    for &term in &terms.items {
        lengths[term as usize] += usize::from(is_for_lookup(counts[term as usize]));
    }
    let mut bounds = vec![0];
    let mut end = 0;
    for length in lengths {
        end += length;
        bounds.push(end);
    }
    let mut items = vec![0; end];
    let mut next = bounds.clone();
    // No weight is negative, so their bits sort as they do.
    let mut by_weight: Vec<(u64, usize)> = weights.iter().map(|it| it.to_bits()).zip(0..).collect();
    by_weight.sort_unstable();
    for (_, sentence) in by_weight {
        for &term in terms.get(sentence) {
            let term = term as usize;
            if is_for_lookup(counts[term]) {
                items[next[term]] = sentence as u32;
                next[term] += 1;
            }
        }
    }
    Lists { items, bounds }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_finds_the_longer_ones_that_have_most_of_its_terms() {
        let all: [&[u32]; 4] = [
            &[1, 2, 3, 4, 5],
            &[9, 5, 4, 3, 2, 1],
            &[1, 2, 20, 21, 22, 23],
            &[],
        ];
        let count_of = |term: u32| all.iter().filter(|it| it.contains(&term)).count() as u32;
        let subjects = Subjects::of(&all, all.len(), count_of);
        let found: Vec<_> = (0..4).map(|it| subjects.longer_with_same(it)).collect();
        assert_eq!(found, [vec![1], vec![], vec![], vec![]]);
    }
}
