//! Asks the embedding model about one query, if the ranking comes to need it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Call, Caller, Query, Resource};
use crate::base::text::count;
use crate::search::Nearness;
use crate::snapshot::Snapshot;
use crate::source;

/// How long a query waits for new files to be embedded. A server goes on with them afterwards.
const CHAT_PATIENCE: Duration = Duration::from_secs(10);
const SHELL_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct ByMeaning {
    /// An error is kept as its text.
    outcome: OnceLock<Result<Option<Arc<Nearness>>, String>>,
}

impl ByMeaning {
    pub fn nearness(
        &self,
        snapshot: &Snapshot,
        question: &str,
        request: &Query,
        call: &Call,
    ) -> Option<Arc<Nearness>> {
        if !call.actor.may_use(Resource::Model) {
            return None;
        }
        let outcome = self.outcome.get_or_init(|| {
            let mut wordings = vec![question];
            wordings.extend(request.also.iter().map(String::as_str));
            let (project, patience) = (&snapshot.project, patience(call));
            match snapshot
                .meaning
                .nearness(project, &wordings, patience, call.progress)
            {
                Ok(nearness) => Ok(nearness.map(Arc::new)),
                Err(error) => Err(format!("{error:#}")),
            }
        });
        outcome.clone().ok()?
    }

    /// What the answer lacks, if anything.
    pub fn notice(&self) -> Option<String> {
        let nearness = match self.outcome.get()? {
            Ok(nearness) => nearness.as_ref().filter(|it| it.waiting > 0)?,
            Err(error) => {
                return Some(format!(
                    "the answer is lexical, with no embeddings: {error}"
                ));
            }
        };
        let files = count(nearness.waiting + nearness.files.len(), "file");
        let remedy = nearness.failure.as_deref().unwrap_or("ask again for more");
        Some(format!(
            "the answer is only lexical for {} of {files}, which have no embeddings yet: {remedy}",
            nearness.waiting
        ))
    }
}

fn patience(call: &Call) -> Duration {
    source::patience(match call.caller {
        Caller::Chat => CHAT_PATIENCE,
        Caller::Shell => SHELL_PATIENCE,
    })
}
