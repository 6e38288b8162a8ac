//! What a name means. Whatever an answer prints as a reference can be passed back.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use crate::base::text::{clip, list, nearest};
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind, Outline};
use crate::compile::{self, Form, index};
use crate::evidence::{Part, Target};
use crate::model::{Commit, Layout, LeftOut, PageFile, Source};
use crate::page::markup;
use crate::snapshot::Snapshot;

pub enum Reference<'a> {
    /// With the section that was named.
    Page(Arc<PageFile>, Option<String>),
    Folder(RelPath),
    File(&'a Source),
    Symbol(&'a Source, Vec<&'a Definition>),
    Lines(&'a Source, Lines),
    Commit(Commit),
}

/// A typed path, which may be an absolute one inside the root.
pub fn path(snapshot: &Snapshot, typed: &str) -> Result<RelPath> {
    let below_root = std::path::Path::new(typed)
        .strip_prefix(&snapshot.root)
        .ok()
        .and_then(RelPath::from_relative);
    below_root.map_or_else(|| RelPath::parse(typed), Ok)
}

/// The file or folder that narrows an answer; the root if none is given.
pub fn scope(snapshot: &Snapshot, typed: Option<&str>) -> Result<RelPath> {
    let Some(typed) = typed.filter(|it| !matches!(it.trim(), "" | "/")) else {
        return Ok(RelPath::root());
    };
    let (project, path) = (&snapshot.project, path(snapshot, typed)?);
    let is_known = |it: &RelPath| {
        it.is_root()
            || project.exists(it)
            || *it == project.layout.wiki
            || *it == project.layout.components()
    };
    let found = [path.clone(), project.layout.wiki.child(path.as_str())]
        .into_iter()
        .find(is_known);
    found
        .or_else(|| page_path(snapshot, typed))
        .ok_or_else(|| miss(snapshot, typed))
}

/// The page that a name means: by its path from the root or the wiki, by its title or alias, or by its file's name.
pub fn page_path(snapshot: &Snapshot, name: &str) -> Option<RelPath> {
    let (links, layout) = (snapshot.links(), &snapshot.project.layout);
    let name = name.trim().trim_start_matches("[[").trim_end_matches("]]");
    let is_page =
        |path: &&RelPath| layout.is_page(path) && !snapshot.project.left_out.contains_key(*path);
    let by_path = |name: &str| {
        [RelPath::root(), layout.wiki.clone()]
            .iter()
            .find_map(|start| {
                links
                    .file(&start.join(path(snapshot, name).ok()?.as_str())?)
                    .filter(is_page)
            })
    };
    let (folder, last) = name.rsplit_once('/').unwrap_or(("", name));
    let portable = format!(
        "{folder}/{}.md",
        markup::portable_name(last.trim_end_matches(".md"))
    );
    let by_name = |name: &str| {
        Some(
            links
                .ending_with(name)
                .into_iter()
                .filter(is_page)
                .collect::<Vec<_>>(),
        )
        .filter(|found| found.len() == 1)
        .map(|found| found[0])
    };
    let portable = portable.trim_start_matches('/');
    by_path(name)
        .or_else(|| links.titled(name).first())
        .or_else(|| by_name(name))
        .or_else(|| by_path(portable).filter(|_| !folder.is_empty()))
        .cloned()
}

/// A page's name and its section. The name itself may hold a `#`.
pub fn split_section<'a>(snapshot: &Snapshot, typed: &'a str) -> (&'a str, Option<&'a str>) {
    let splits = || {
        typed
            .match_indices('#')
            .map(|(at, _)| (&typed[..at], Some(typed[at + 1..].trim())))
    };
    let is_exact = !snapshot.links().titled(typed).is_empty()
        || typed.ends_with('#')
        || RelPath::parse(typed).is_ok_and(|it| snapshot.links().file(&it).is_some());
    let known = || {
        splits()
            .rev()
            .find(|(name, _)| page_path(snapshot, name).is_some())
    };
    let plausible = || {
        splits()
            .find(|(name, _)| !name.is_empty() && !typed[name.len() + 1..].starts_with([' ', '#']))
    };
    (!is_exact)
        .then(|| known().or_else(plausible))
        .flatten()
        .unwrap_or((typed, None))
}

impl<'a> Reference<'a> {
    pub fn parse(snapshot: &'a Snapshot, typed: &str) -> Result<Self> {
        let typed = typed.trim().trim_matches('`');
        ensure!(
            !typed.is_empty(),
            "`page` is empty: give a page, a folder, a file or file#Symbol; read_index lists them"
        );
        ensure!(
            typed.len() < 2_000,
            "`page` is over the limit of 2,000 bytes: give a page's name or a path"
        );
        let project = &snapshot.project;
        let root = format!("{}{}", snapshot.root.display(), std::path::MAIN_SEPARATOR);
        let typed = typed.strip_prefix(&root).unwrap_or(typed);
        // `path#Symbol :12-30`, as hits are printed.
        let typed = typed
            .rsplit_once(" :")
            .filter(|(_, lines)| lines.bytes().all(|it| it.is_ascii_digit() || it == b'-'))
            .map_or(typed, |(name, _)| name);
        if let Some(source) = project.source(typed) {
            return Ok(Self::File(source));
        }
        let target = Target::parse(typed);
        match &target {
            Ok(Target::Commit(id)) => {
                return project
                    .history
                    .commit(id)
                    .map(Self::Commit)
                    .ok_or_else(|| anyhow!("this clone has no commit `{id}`"));
            }
            Ok(Target::Source { path, part, quote }) => {
                if let Some(source) = project.source(path.as_str()) {
                    return Self::in_source(
                        snapshot,
                        source,
                        part,
                        quote.is_some().then_some(target.as_ref().ok()).flatten(),
                    );
                }
                if let (Part::Lines(lines), Some(file)) = (part, project.pages.get(path)) {
                    let section = file
                        .page
                        .sections
                        .iter()
                        .rfind(|it| file.page.line(it.span.start) <= lines.first)
                        .map(|it| it.title.clone());
                    return Ok(Self::Page(
                        compile::page(snapshot, path, Form::Read).unwrap_or_else(|| file.clone()),
                        section,
                    ));
                }
            }
            _ => {}
        }
        let (name, section) = split_section(snapshot, typed);
        let plain = path(snapshot, name);
        let component = plain
            .as_ref()
            .ok()
            .and_then(|it| snapshot.components().by_folder.get(it))
            .map(|it| it.page.clone());
        if let Some(file) = component
            .or_else(|| page_path(snapshot, name))
            .and_then(|path| current_page(snapshot, &path))
        {
            return Ok(Self::Page(file, section.map(str::to_owned)));
        }
        let plain = plain?;
        // A heading may hold what no symbol does: spaces, slashes, a file's name.
        let heading = section.map(|it| Part::Symbol(it.to_owned()));
        if let Some((source, heading)) = project.source(plain.as_str()).zip(heading.as_ref()) {
            return Self::in_source(snapshot, source, heading, None);
        }
        let target = match heading
            .filter(|_| section.is_some_and(|it| it.contains([' ', '/']) && !it.contains('"')))
        {
            Some(part) => Ok(Target::Source {
                path: plain.clone(),
                part,
                quote: None,
            }),
            None => target,
        };
        let schema = project.layout.schema();
        if [plain.clone(), project.layout.wiki.child(plain.as_str())]
            .iter()
            .any(|it| *it == schema || format!("{it}.md") == schema.as_str())
        {
            return Ok(Self::Page(
                PageFile::unsaved(&schema, compile::scaffold::schema(snapshot)),
                section.map(str::to_owned),
            ));
        }
        if let Some((path, why)) = std::iter::once(plain.clone())
            .chain(plain.ancestors())
            .find_map(|it| project.left_out.get_key_value(&it))
        {
            let remedy = if matches!(why, LeftOut::Bulk(_)) {
                ". If you need it, open it with your own tools"
            } else {
                ""
            };
            bail!("{path} is not read: {}{remedy}", why.reason());
        }
        let folder = if Layout::is_index(&plain) || plain.as_str() == "index" {
            plain.folder()
        } else {
            plain
        };
        if let Ok(folder) = scope(snapshot, Some(&folder.to_string())) {
            return Ok(project
                .source(folder.as_str())
                .map_or(Self::Folder(folder), Self::File));
        }
        Self::by_bare_name(snapshot, typed, target.ok())
            .unwrap_or_else(|| Err(miss(snapshot, name)))
    }

    /// A file by the end of its path, or a symbol with no file.
    fn by_bare_name(
        snapshot: &'a Snapshot,
        typed: &str,
        target: Option<Target>,
    ) -> Option<Result<Self>> {
        let project = &snapshot.project;
        if let Some(Target::Source { path, part, .. }) = &target {
            let mut files: Vec<&Source> = snapshot
                .links()
                .ending_with(path.as_str())
                .into_iter()
                .filter_map(|it| project.source(it.as_str()))
                .collect();
            let best = files.iter().map(|it| it.role).min();
            files.retain(|it| Some(it.role) == best);
            match files[..] {
                [source] => return Some(Self::in_source(snapshot, source, part, None)),
                [] => {}
                _ => {
                    return Some(Err(anyhow!(
                        "`{typed}` could be {}: name one",
                        list(files.iter().map(|it| &it.path), 8)
                    )));
                }
            }
        }
        match &definitions(snapshot, typed)[..] {
            [] => None,
            [(source, definition), rest @ ..]
                if rest.first().is_none_or(|(next, _)| next.role > source.role) =>
            {
                Some(Ok(Self::Symbol(
                    source,
                    source.outline()?.named(&definition.qualified),
                )))
            }
            all => Some(Err(anyhow!(
                "`{typed}` could be {}: name one",
                list(
                    all.iter()
                        .map(|(source, it)| format!("{}#{}", source.path, it.qualified)),
                    8
                )
            ))),
        }
    }

    fn in_source(
        snapshot: &Snapshot,
        source: &'a Source,
        part: &Part,
        quoted: Option<&Target>,
    ) -> Result<Self> {
        let path = &source.path;
        if let Some(target) = quoted {
            return Ok(Self::Lines(
                source,
                snapshot
                    .checker
                    .cite(&snapshot.project, target, "", "")?
                    .lines
                    .unwrap_or(Lines::one(1)),
            ));
        }
        match part {
            Part::Whole => Ok(Self::File(source)),
            Part::Lines(lines) => {
                ensure!(
                    (1..=source.line_count).contains(&lines.first),
                    "{path} has {} lines, so it has no line {}",
                    source.line_count,
                    lines.first
                );
                Ok(Self::Lines(
                    source,
                    Lines::new(lines.first, lines.last.min(source.line_count)),
                ))
            }
            Part::Symbol(symbol) => {
                if let Some(lines) = source.document().and_then(|it| it.division(symbol)) {
                    return Ok(Self::Lines(source, lines));
                }
                let Some(outline) = source.outline() else {
                    let page = crate::page::Page::parse(
                        snapshot
                            .project
                            .text(source)
                            .unwrap_or_default()
                            .to_string(),
                    );
                    let section = page
                        .sections_named(symbol)
                        .first()
                        .map(|it| Self::Lines(source, page.line_index.lines(&it.span)));
                    return section.ok_or_else(|| {
                        let titles = || page.sections.iter().map(|it| it.title.as_str());
                        let near =
                            titles().filter(|it| it.starts_with(symbol.as_str())).chain(nearest(symbol, titles(), 2));
                        let near = near.take(1).map(|it| format!("did you mean `{it}`? Else ")).collect::<String>();
                        anyhow!("{path} has no section `{symbol}`: {near}read it whole, or as {path}:LINE")
                    });
                };
                let found = outline.named(symbol);
                ensure!(
                    !found.is_empty(),
                    "{path} has no symbol `{symbol}`: {}",
                    instead_of(snapshot, outline, symbol)
                );
                Ok(Self::Symbol(source, found))
            }
        }
    }
}

/// What to try for a symbol that a file lacks: that name in other files, or else like names in this one.
fn instead_of(snapshot: &Snapshot, outline: &Outline, symbol: &str) -> String {
    let elsewhere = definitions(snapshot, symbol)
        .into_iter()
        .map(|(source, it)| format!("{}#{}", source.path, it.qualified));
    let mut near: Vec<String> = elsewhere.take(2).collect();
    if near.is_empty() || !symbol.contains('.') {
        let name = symbol.rsplit('.').next().unwrap_or(symbol);
        near.extend(
            nearest(name, outline.definitions.iter().map(Definition::name), 3)
                .into_iter()
                .map(str::to_owned),
        );
    }
    if near.is_empty() {
        "read the file for its outline".to_owned()
    } else {
        format!("did you mean {}?", near.join(" or "))
    }
}

/// A page as a reader should see it now.
fn current_page(snapshot: &Snapshot, path: &RelPath) -> Option<Arc<PageFile>> {
    if !Layout::is_index(path) || snapshot.project.pages.get(path)?.page.block.is_none() {
        return compile::page(snapshot, path, Form::Read);
    }
    let newer = index::outdated(
        snapshot,
        &snapshot.project.pages,
        Some(std::slice::from_ref(path)),
    )
    .into_iter()
    .find(|(own, _)| own == path);
    newer
        .and_then(|(_, text)| text)
        .map(|text| PageFile::unsaved(path, text))
        .or_else(|| snapshot.project.pages.get(path).cloned())
}

/// The definitions that a symbol may mean, one for each file and name, the likeliest first.
pub fn definitions<'a>(snapshot: &'a Snapshot, symbol: &str) -> Vec<(&'a Source, &'a Definition)> {
    let (project, dotted) = (
        &snapshot.project,
        symbol
            .trim_end_matches("()")
            .replace("::", ".")
            .replace("->", ".")
            .replace(".prototype.", "."),
    );
    // `Type#method` is how some write `Type.method`, while `Type.#name` is a private member.
    let is_private = dotted.starts_with('#') || dotted.contains(".#");
    let symbol = if is_private {
        dotted
    } else {
        dotted.replace('#', ".")
    };
    let name = symbol.rsplit('.').next().unwrap_or_default();
    let places = Some(project.resolver().named(name)).filter(|it| !it.is_empty());
    let places = places.unwrap_or_else(|| project.resolver().named(&format!("#{name}")));
    let named = places.iter().map(|&place| project.resolver().at(place));
    // What stands before the name may be its type, or the path of its module.
    let is_meant = |(path, it): &(&RelPath, &Definition)| {
        let is_around = |part: &str| {
            it.owner()
                .split('.')
                .chain(path.folder_str().split('/'))
                .any(|own| own == part)
                || path.stem() == part
        };
        it.kind != Kind::Extension
            && (it.answers_to(&symbol) || symbol.rsplit('.').skip(1).take(1).all(is_around))
    };
    let mut found: Vec<_> = named
        .filter(is_meant)
        .filter_map(|(path, it)| Some((project.source(path.as_str())?, it)))
        .collect();
    if found.iter().any(|(_, it)| it.answers_to(&symbol)) {
        found.retain(|(_, it)| it.answers_to(&symbol));
    }
    let weight = |source: &Source| {
        if found.len() > 1 {
            snapshot.graph().users(&source.path).len()
        } else {
            0
        }
    };
    let mut keyed: Vec<_> = found
        .iter()
        .map(|&(source, it)| {
            (
                (
                    source.role,
                    it.is_test,
                    it.is_declaration,
                    it.kind == Kind::Field,
                    it.qualified != symbol,
                    std::cmp::Reverse((it.kind.is_type(), weight(source))),
                ),
                (source, it),
            )
        })
        .collect();
    keyed.sort_by_key(|(key, _)| *key);
    let mut seen = rustc_hash::FxHashSet::default();
    keyed
        .into_iter()
        .map(|(_, it)| it)
        .filter(|(source, it)| seen.insert((&source.path, &it.qualified)))
        .collect()
}

pub fn miss(snapshot: &Snapshot, name: &str) -> anyhow::Error {
    let project = &snapshot.project;
    let compiled = compile::paths(snapshot);
    let pages = project
        .pages
        .keys()
        .chain(&compiled)
        .map(|it| project.layout.page_name(it));
    let folders = snapshot.components().by_folder.keys().map(RelPath::as_str);
    let symbols = project
        .resolver()
        .names()
        .filter(|it| it.len().abs_diff(name.len()) < 3 && !name.contains('/'));
    let near = nearest(
        name,
        pages
            .chain(project.sources.keys().map(RelPath::as_str))
            .chain(folders)
            .chain(symbols),
        3,
    );
    let remedy = if near.is_empty() && name.contains(['/', '.']) {
        "Try query or read_index; ignored files are not served".to_owned()
    } else if near.is_empty() {
        "Try it as a query".to_owned()
    } else {
        format!("Did you mean {}?", near.join(" or "))
    };
    let wait = if snapshot.unread > 0 {
        " The first compile is still incomplete: ask again shortly."
    } else {
        ""
    };
    anyhow!(
        "there is no page or source `{}`. {remedy}{wait}",
        clip(name, 100)
    )
}
