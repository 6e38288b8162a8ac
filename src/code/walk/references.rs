//! References as the walk meets them, and as the outline keeps them.

use smol_str::SmolStr;

use super::types::Table;
use crate::code::{ExpressionId, Naming, Reference, Usage};

pub(super) struct DraftReference<'a> {
    pub name: DraftName<'a>,
    pub usage: Usage,
    pub naming: Naming,
    pub argument_count: Option<u8>,
    pub line: u32,
}

impl<'a> DraftReference<'a> {
    pub fn new(name: DraftName<'a>, usage: Usage, line: u32) -> Self {
        Self {
            name,
            usage,
            naming: Naming::Plain,
            argument_count: None,
            line,
        }
    }
}

pub(super) enum DraftName<'a> {
    Bare(&'a str),
    /// A type whose constructor is called by a keyword: `super(…)`.
    Constructed(SmolStr),
    /// A name after a dot, with what stands before it.
    Member(ExpressionId, &'a str),
    /// A local variable that is called. It counts if it holds a member: `const { run } = job`.
    Local(ExpressionId),
}

pub(super) fn complete(drafts: Vec<DraftReference>, table: &mut Table) -> Vec<Reference> {
    let mut references = Vec::with_capacity(drafts.len());
    for draft in drafts {
        let (object, name) = match draft.name {
            DraftName::Bare(name) => (None, name.into()),
            DraftName::Constructed(name) => (None, name),
            DraftName::Member(object, name) => (Some(table.keep(object)), name.into()),
            DraftName::Local(value) => match table.keep_member(value) {
                Some((object, name)) => (Some(object), name),
                None => continue,
            },
        };
        references.push(Reference {
            name,
            receiver: object.map(|id| table.receiver(id)).unwrap_or_default(),
            object,
            usage: draft.usage,
            naming: draft.naming,
            argument_count: draft.argument_count,
            line: draft.line,
        });
    }
    references.dedup();
    references
}
