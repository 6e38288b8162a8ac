//! What the check of a statement rests on, so that it is repeated only after a change to that.

use serde::{Deserialize, Serialize};

use super::context::CheckContext;
use super::{Check, CheckedStatement, Status};
use crate::base::{Digest, RelPath};
use crate::code::{Answers, Lookups};
use crate::model::{Generations, Project};

#[derive(Clone, Serialize, Deserialize)]
pub struct Basis {
    /// The sources that were read.
    pub inputs: Vec<(RelPath, Digest)>,
    /// The names and paths that were looked up, found or not.
    lookups: Lookups,
    /// A hash of what they found. Without it, only this process can use the check again.
    answers: Option<u64>,
    extent: Extent,
}

/// What can change the result.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Extent {
    InputsAndLookups,
    AnySource,
    /// Also what is no source, such as git's commits.
    Anything,
}

impl Basis {
    pub(super) fn new(context: CheckContext, lookups: Lookups) -> Self {
        let extent = if !context.is_cacheable {
            Extent::Anything
        } else if context.has_searched {
            Extent::AnySource
        } else {
            Extent::InputsAndLookups
        };
        Self {
            inputs: context.inputs.into_iter().collect(),
            lookups,
            answers: None,
            extent,
        }
    }

    /// False if the check also searched the project, or asked git.
    fn is_complete(&self) -> bool {
        self.extent == Extent::InputsAndLookups
    }

    /// Lets another process use the check, if that can tell whether it still holds.
    pub(super) fn seal(&mut self, checked: &CheckedStatement, answers: &Answers) {
        if self.is_complete() && !checked.citations.iter().any(may_rest_on_an_unlisted_file) {
            self.answers = Some(answers.to(&self.lookups));
        }
    }

    pub(super) fn is_sealed(&self) -> bool {
        self.answers.is_some()
    }

    /// Whether a check by any process would come out the same in `project`, which has these `answers`.
    pub(super) fn holds_in(&self, project: &Project, answers: &Answers) -> bool {
        self.has_same_inputs(project) && self.answers == Some(answers.to(&self.lookups))
    }

    /// The same for a check by this process at `then`. It needs no answers, which are dear in a large project.
    pub(super) fn holds_since(&self, then: Generations, project: &Project) -> bool {
        let now = project.generations;
        if then.shape != now.shape {
            return false;
        }
        match self.extent {
            Extent::InputsAndLookups => {
                then.sources == now.sources || self.has_same_inputs(project)
            }
            Extent::AnySource => then.sources == now.sources,
            Extent::Anything => false,
        }
    }

    fn has_same_inputs(&self, project: &Project) -> bool {
        self.inputs.iter().all(|(path, digest)| {
            let source = project.sources.get(path);
            source.is_some_and(|source| source.digest == *digest)
        })
    }
}

/// An ignored file can come or go with no change to the project.
fn may_rest_on_an_unlisted_file(check: &Check) -> bool {
    matches!(check.status, Status::Unchecked | Status::Missing)
        && check.citation.target.path().is_some()
}
