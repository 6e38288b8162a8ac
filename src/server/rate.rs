//! Limits how often one token is used.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::base::lock;
use crate::team::tokens::TokenHash;

const MINUTE: Duration = Duration::from_secs(60);

pub struct Rates {
    pub per_minute: NonZero<u32>,
    /// When each token will have its whole minute's worth again. Only valid tokens get here.
    rested_at: Mutex<HashMap<TokenHash, Instant>>,
}

impl Rates {
    pub fn new(per_minute: NonZero<u32>) -> Self {
        Self {
            per_minute,
            rested_at: Mutex::default(),
        }
    }

    /// Counts a request, or says how long it must wait.
    pub fn admit(&self, token: TokenHash, now: Instant) -> Result<(), Duration> {
        let mut all = lock(&self.rested_at);
        let rested_at = all.entry(token).or_insert(now);
        let next = (*rested_at).max(now) + MINUTE / self.per_minute.get();
        if next > now + MINUTE {
            return Err(next - (now + MINUTE));
        }
        *rested_at = next;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_has_a_minutes_worth_at_once_and_regains_it_evenly() {
        let rates = Rates::new(NonZero::new(3).unwrap());
        let (token, start) = (TokenHash::of("a"), Instant::now());
        let at = |seconds| rates.admit(token, start + Duration::from_secs(seconds));
        let wait = |seconds| Err(Duration::from_secs(seconds));
        let outcomes = [0, 0, 0, 0, 15, 20, 20].map(at);
        assert_eq!(
            outcomes,
            [Ok(()), Ok(()), Ok(()), wait(20), wait(5), Ok(()), wait(20)]
        );
        assert_eq!(rates.admit(TokenHash::of("b"), start), Ok(()));
    }
}
