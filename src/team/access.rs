//! The least role for each tool and action. What the table lacks, nobody may do.

use std::fmt;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ops::{Action, Ingest, Request};
use Role::{Approver, Reader, Writer};

/// Each may do all that the one before may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reader,
    Writer,
    Approver,
}

const ACTIONS: &[(Action, Role)] = &[
    (Action::Remember, Writer),
    (Action::Add, Writer),
    (Action::Sync, Writer),
    (Action::Task, Writer),
    (Action::Write, Writer),
    (Action::Edit, Writer),
    (Action::Append, Writer),
    (Action::Confirm, Writer),
    (Action::Supersede, Writer),
    (Action::Batch, Writer),
    (Action::Finish, Writer),
    (Action::Move, Writer),
    (Action::Merge, Writer),
    (Action::Delete, Writer),
    (Action::Fix, Writer),
    // The last change may be anyone's.
    (Action::Undo, Approver),
    // A model's drafts would leave its tasks pending, and it would do them again.
    (Action::Generate, Approver),
    (Action::Accept, Approver),
    (Action::Reject, Approver),
];
/// They bring no words of the caller's, so there is nothing to approve.
const UPKEEP: [Action; 2] = [Action::Sync, Action::Fix];

pub struct Grant {
    /// On a server with drafts, the change is one.
    pub may_need_approval: bool,
}

pub fn check(role: Role, request: &Request) -> Result<Grant> {
    let ingest = match request {
        Request::ReadIndex(_) | Request::ReadPage(_) | Request::Query(_) | Request::Lint(_) => {
            role.ensure_at_least(Reader, "reading")?;
            return Ok(Grant {
                may_need_approval: false,
            });
        }
        Request::Ingest(ingest) => ingest,
    };
    check_ingest(ACTIONS, role, ingest)?;
    let is_upkeep = match ingest.action {
        Some(action) => UPKEEP.contains(&action),
        // With none of these, a call without an action can only be a sync.
        None => {
            let has_text = ingest.source.is_some() || ingest.content.is_some();
            !has_text && ingest.changes.is_empty()
        }
    };
    Ok(Grant {
        may_need_approval: role < Approver && !is_upkeep,
    })
}

fn check_ingest(table: &[(Action, Role)], role: Role, ingest: &Ingest) -> Result<()> {
    // The actions that can go without saying are all a writer's.
    let action = ingest.action.unwrap_or(Action::Sync);
    let name = match ingest.action {
        Some(action) => format!("ingest {action:?}").to_lowercase(),
        None => "ingest".to_owned(),
    };
    let row = table.iter().find(|(listed, _)| *listed == action);
    let (_, least) = row.with_context(|| {
        format!("no role may call {name} on a shared server: run it in a checkout")
    })?;
    role.ensure_at_least(*least, &name)?;
    let mut changes = ingest.changes.iter();
    changes.try_for_each(|change| check_ingest(table, role, change))
}

impl Role {
    pub fn ensure_at_least(self, least: Self, what: &str) -> Result<()> {
        ensure!(
            self >= least,
            "not allowed: {what} needs the role {least}, and this token's is {self}. Ask whoever runs the server"
        );
        Ok(())
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Reader => "reader",
            Writer => "writer",
            Approver => "approver",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_action_that_the_table_lacks_is_refused_to_every_role_and_in_a_batch() {
        let table = [(Action::Batch, Writer), (Action::Edit, Writer)];
        let call = |action, changes| Ingest {
            action: Some(action),
            changes,
            ..Ingest::default()
        };
        let batch_of = |action| call(Action::Batch, vec![call(action, Vec::new())]);
        assert!(check_ingest(&table, Approver, &batch_of(Action::Edit)).is_ok());
        for lacking in [call(Action::Move, Vec::new()), batch_of(Action::Move)] {
            let error = check_ingest(&table, Approver, &lacking).unwrap_err();
            assert!(error.to_string().contains("no role may call ingest move"));
        }
    }
}
