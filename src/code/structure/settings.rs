//! The places where a name is given a value, or its value is changed.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::code::languages::{node_kinds, shared};
use crate::code::spec::{Site, Spec, names};

/// A longer left side is a pattern or a chain of calls, and names no one thing.
const MAX_TARGET_BYTES: usize = 200;
const MAX_LEVELS_TO_CALL: usize = 3;
/// Above a variable at the top of a file stand at most the file, an export and a declaration.
const MAX_TOP_LEVELS: usize = 3;

#[derive(Debug, Serialize, Deserialize)]
pub struct Setting {
    /// The names on its left, up to an index or a type: `self` and `limits` in `self.limits[0] = 3`.
    pub path: Vec<SmolStr>,
    pub kind: SettingKind,
    pub span: Range<usize>,
    pub value: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SettingKind {
    /// `limit = 3`, `limit += 1`.
    Assignment,
    /// The default of a parameter, or an entry such as `{limit: 3}`.
    Entry,
    /// `limits.append(3)`.
    Mutation,
    /// One name of `const { limit, pause } = options`, at the top of a file.
    Unpacking,
}

impl Setting {
    fn new(
        target: &str,
        kind: SettingKind,
        span: Range<usize>,
        value: Range<usize>,
    ) -> Option<Self> {
        if target.len() > MAX_TARGET_BYTES {
            return None;
        }
        let target = target.replace("::", ".");
        let untyped = target.split([':', '[']).next()?;
        let path = names(untyped).map(|name| name.trim_start_matches('$').into());
        Some(Self {
            path: path.collect(),
            kind,
            span,
            value,
        })
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", SmolStr::as_str)
    }
}

/// Adds the settings that this node is, or that stand directly in it.
pub(super) fn read(site: &Site, spec: &Spec, settings: &mut Vec<Setting>) {
    let node = site.node;
    let span = node.byte_range();
    for (kind, name, value) in spec.evidence.entries {
        if *kind == node.kind()
            && let (Some(name), Some(value)) = (name.of(site), value.of(site))
        {
            let (name, value) = (site.text_of(name), value.byte_range());
            settings.extend(Setting::new(name, SettingKind::Entry, span.clone(), value));
        }
    }
    for (kind, target) in spec.evidence.mutations {
        if *kind == node.kind()
            && let Some(target) = target.of(site)
        {
            let (target, kind) = (site.text_of(target), SettingKind::Mutation);
            settings.extend(Setting::new(target, kind, span.clone(), span.clone()));
        }
    }
    read_signs(site, settings);
    settings.extend(unpacked(site).unwrap_or_default());
}

/// A setting for each name that this node takes out of a value.
fn unpacked(site: &Site) -> Option<Vec<Setting>> {
    if site.ancestors.len() > MAX_TOP_LEVELS {
        return None;
    }
    let pattern = site
        .node
        .child(0)
        .filter(|it| node_kinds::is_unpacking(it.kind()))?;
    let value = site.field("value").or(site.field("right"))?;
    let settings = names(site.text_of(pattern)).filter_map(|name| {
        Setting::new(
            name,
            SettingKind::Unpacking,
            site.node.byte_range(),
            value.byte_range(),
        )
    });
    Some(settings.collect())
}

/// A node may hold several signs, as a list of parameters does in some grammars.
fn read_signs(site: &Site, settings: &mut Vec<Setting>) {
    let node = site.node;
    let mut start = node.start_byte();
    let mut sign = None;
    for child in node.children(&mut node.walk()) {
        if child.is_extra() {
            continue;
        }
        if let Some(sign_start) = sign.take() {
            let is_default = node_kinds::holds_defaults(node.kind());
            let kind = if is_default {
                SettingKind::Entry
            } else {
                SettingKind::Assignment
            };
            let target = site.text.get(start..sign_start).unwrap_or_default();
            let span = start..child.end_byte();
            settings.extend(Setting::new(target, kind, span, child.byte_range()));
        } else if child.kind() == "," || child.kind() == "(" {
            start = child.end_byte();
        } else if node_kinds::is_setting_sign(child.kind(), node.kind()) {
            sign = Some(child.start_byte());
        }
    }
}

/// The call of which this leaf is the method, if that changes its object: the `append` of `limits.append(3)`.
pub(super) fn of_call(site: &Site, spec: &Spec) -> Option<Setting> {
    if !shared::is_mutating_method(site.text_of(site.node)) {
        return None;
    }
    let mut above = (0..MAX_LEVELS_TO_CALL).filter_map(|level| site.up(level));
    let call = above.find(|node| node_kinds::is_call(node.kind()))?;
    let object = site.text.get(call.start_byte()..site.node.start_byte())?;
    let object = spec.dots.iter().find_map(|dot| object.strip_suffix(dot))?;
    if object.contains('(') {
        return None;
    }
    let span = call.byte_range();
    Setting::new(object, SettingKind::Mutation, span.clone(), span)
}

/// The `count++` of which this leaf is the sign.
pub(super) fn of_step(sign: &Site) -> Option<Setting> {
    if !matches!(sign.text_of(sign.node), "++" | "--") {
        return None;
    }
    let step = sign.parent()?;
    let span = step.byte_range();
    Setting::new(
        sign.text_of(step),
        SettingKind::Mutation,
        span.clone(),
        span,
    )
}
