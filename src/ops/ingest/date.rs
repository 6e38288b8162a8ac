//! `ingest`'s argument `date`.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use crate::base::dates;
use crate::base::text::pattern;
use crate::ops::{Action, Ingest};

static WELL_FORMED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}$"));

/// As YYYY-MM-DD.
pub fn given(arguments: &Ingest) -> Result<Option<String>> {
    let Some(typed) = &arguments.date else {
        return Ok(None);
    };
    match dates::first(typed) {
        Some(written) if written.swapped.is_none() => Ok(Some(written.day)),
        _ if WELL_FORMED.is_match(typed.trim()) => {
            bail!("`date` is `{typed}`, and there is no such day: check the month and the day")
        }
        _ => bail!("`date` is `{typed}`: write it as YYYY-MM-DD"),
    }
}

/// A notice, if the call or one of its changes has a date that its action does not take.
pub fn unused(arguments: &Ingest) -> Option<String> {
    let is_unused = |change: &Ingest| {
        let takes_date = match change.action {
            Some(action) => matches!(action, Action::Add | Action::Supersede),
            // It may mean `add`.
            None => change.cite.is_empty() && change.changes.is_empty(),
        };
        change.date.is_some() && !takes_date
    };
    (is_unused(arguments) || arguments.changes.iter().any(is_unused)).then(|| {
        "`date` is not used: it is for `add` and `supersede`. A statement has the date of its \
         evidence, and what the user said is dated today"
            .to_owned()
    })
}
