//! Paths of URLs: joining their parts, and whether a request's fits a route's.

/// Hosts that mean this machine or a test's own server. So does a name with no dot, such as a container's.
const LOCAL_HOSTS: &[&str] = &["127.0.0.1", "0.0.0.0"];

/// A route's path, which starts with a slash.
pub fn join(parts: &[&str], keeps_trailing_slash: bool) -> String {
    let joined = append("", parts);
    let segments: Vec<&str> = joined.split('/').filter(|s| !s.is_empty()).collect();
    let has_slash = keeps_trailing_slash && joined.ends_with('/') && !segments.is_empty();
    format!(
        "/{}{}",
        segments.join("/"),
        if has_slash { "/" } else { "" }
    )
}

/// With one slash before each part that is not empty.
pub fn append(start: &str, parts: &[&str]) -> String {
    let mut joined = start.to_owned();
    for part in parts.iter().filter(|part| !part.is_empty()) {
        joined = if joined.is_empty() {
            (*part).to_owned()
        } else {
            format!(
                "{}/{}",
                joined.trim_end_matches('/'),
                part.trim_start_matches('/')
            )
        };
    }
    joined
}

/// The path of a route.
pub struct Pattern<'a>(Vec<Segment<'a>>);

enum Segment<'a> {
    Literal(&'a str),
    Parameter {
        before: &'a str,
        after: &'a str,
        is_number: bool,
        is_optional: bool,
    },
    /// Takes all that follows.
    Rest,
}

/// The path of a request, in which `${name}` or a parameter stands for what is not known.
pub struct Url<'a>(Vec<&'a str>);

/// How well a URL fits a pattern: for each segment, how much of it the pattern spells out. More is better.
pub type Fit = Vec<Match>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Rest,
    Parameter,
    /// A parameter after some text, as in `~:name`.
    Prefixed,
    Literal,
}

/// With no text in common, any two paths of one length would fit.
fn is_telling(fit: &Fit) -> bool {
    fit.iter().any(|&segment| segment >= Match::Prefixed)
}

impl<'a> Pattern<'a> {
    /// A prefix that is not known is taken to be empty. An optional end, as in `/top(/:page)`, is left out.
    pub fn new(path: &'a str) -> Self {
        let end = ["(/", "(.:"]
            .iter()
            .filter_map(|mark| path.find(mark))
            .min();
        let segments = path[..end.unwrap_or(path.len())].split('/');
        let segments = segments.filter(|segment| !segment.is_empty());
        Self(
            segments
                .skip_while(|first| is_hole(first))
                .map(Segment::new)
                .collect(),
        )
    }

    /// The segments with which a URL that fits its end can start. `None` stands for any.
    pub(super) fn starts(&self) -> Vec<Option<&'a str>> {
        let literal = |segment: &Segment<'a>| match *segment {
            Segment::Literal(literal) => Some(literal),
            _ => None,
        };
        match self.0.first().map(literal) {
            None => vec![Some("")],
            Some(None) => vec![None],
            Some(Some(_)) => self.0.iter().map_while(literal).map(Some).collect(),
        }
    }

    /// How well a URL fits that may lack a prefix, as one that a person types does, and whether it lacks none.
    pub fn fit_of_end(&self, url: &Url) -> Option<(bool, Fit)> {
        let is_literal = |segment: &&Segment| matches!(segment, Segment::Literal(_));
        let skippable = self.0.iter().take_while(is_literal).count();
        (0..=skippable).find_map(|skipped| {
            let fit = Self::fit_of(&self.0[skipped..], url)?;
            (skipped == 0 || !fit.is_empty()).then_some((skipped == 0, fit))
        })
    }

    fn fit_of(segments: &[Segment], url: &Url) -> Option<Fit> {
        let mut fit = Vec::new();
        for (index, segment) in segments.iter().enumerate() {
            match (segment, url.0.get(index)) {
                // Within a path, `*` is one segment.
                (Segment::Rest, _) if index + 1 == segments.len() => {
                    return is_telling(&fit).then_some(fit);
                }
                (
                    Segment::Parameter {
                        is_optional: true, ..
                    },
                    None,
                ) => {}
                (_, given) => fit.push(segment.fit(given?)?),
            }
        }
        (url.0.len() <= segments.len() && (url.0.is_empty() || is_telling(&fit))).then_some(fit)
    }

    /// Whether the segments of `url` stand in it, one after the other.
    pub fn holds(&self, url: &Url) -> bool {
        let is_same = |(segment, given): (&Segment, &&str)| match segment {
            Segment::Literal(_) => segment.fit(given).is_some(),
            _ => is_unknown(given),
        };
        url.0.is_empty()
            || self
                .0
                .windows(url.0.len())
                .any(|run| run.iter().zip(&url.0).all(is_same))
    }
}

impl<'a> Segment<'a> {
    fn new(written: &'a str) -> Self {
        let Some(start) = written.find([':', '{', '<', '[', '*', '(']) else {
            return Self::Literal(written);
        };
        // What is not known fits only the same unknown.
        if written.contains("${") {
            return Self::Literal(written);
        }
        let is_rest = written.starts_with('*')
            || ["{*", "...", ":path}", "<path:", ".*", ".+"]
                .iter()
                .any(|mark| written.contains(mark));
        if is_rest {
            return Self::Rest;
        }
        let after = match written.rfind(['}', '>', ']', ')']) {
            Some(end) => &written[end + 1..],
            None => written.find('.').map_or("", |dot| &written[dot..]),
        };
        let is_plain = !after.contains([':', '?', '+', '*']);
        Self::Parameter {
            before: &written[..start],
            after: if is_plain { after } else { "" },
            is_number: written.contains("<int:") || written.contains(":int}"),
            is_optional: written.ends_with('?')
                || written.ends_with("?}")
                || written.starts_with("(:"),
        }
    }

    fn fit(&self, given: &str) -> Option<Match> {
        match *self {
            Self::Literal(literal) => literal
                .eq_ignore_ascii_case(given)
                .then_some(Match::Literal),
            Self::Parameter {
                before,
                after,
                is_number,
                ..
            } => {
                let value = given.strip_prefix(before)?.strip_suffix(after)?;
                let is_digits = value.bytes().all(|byte| byte.is_ascii_digit());
                let fit = if before.is_empty() {
                    Match::Parameter
                } else {
                    Match::Prefixed
                };
                (!is_number || is_digits || is_unknown(value)).then_some(fit)
            }
            Self::Rest => Some(Match::Rest),
        }
    }
}

/// Whether a segment is wholly a value that is not known.
fn is_hole(segment: &str) -> bool {
    segment.starts_with("${") && segment.ends_with('}')
}

fn is_unknown(segment: &str) -> bool {
    segment.contains(['{', '<', '[']) || segment.starts_with([':', '*'])
}

impl<'a> Url<'a> {
    /// `None` if it names another host.
    pub fn new(url: &'a str) -> Option<Self> {
        let mut path = url.split('#').next().unwrap_or_default();
        // The `?` of an optional parameter starts no query.
        if !path.ends_with("?}") {
            path = path.split('?').next().unwrap_or_default();
        }
        if let Some((_, rest)) = path.split_once("://") {
            let (host, rest) = rest.split_once('/').unwrap_or((rest, ""));
            let host = host.split(':').next().unwrap_or_default();
            if host.contains('.') && !host.starts_with("${") && !LOCAL_HOSTS.contains(&host) {
                return None;
            }
            path = rest;
        }
        if let Some((start, name)) = path
            .strip_suffix('}')
            .and_then(|path| path.rsplit_once("${"))
            && !start.ends_with('/')
            && is_named_like_query(name)
        {
            path = start;
        }
        Some(Self(path.split('/').filter(|s| !s.is_empty()).collect()))
    }

    /// Without a first segment that is not known, which stands for the server's address.
    pub(super) fn without_origin(&self) -> Option<Self> {
        let (first, rest) = self.0.split_first()?;
        (is_hole(first) && !rest.is_empty()).then(|| Self(rest.to_vec()))
    }

    pub(super) fn first(&self) -> &'a str {
        self.0.first().copied().unwrap_or_default()
    }
}

fn is_named_like_query(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "qs"
        || ["query", "params", "search"]
            .iter()
            .any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_fits_a_pattern_only_where_nothing_must_be_guessed() {
        let cases = [
            ("/items/{id}", "/items/7?full=1", true),
            ("/items/:id", "http://localhost:8000/items/${id}/", true),
            ("/items/<int:id>", "/items/new", false),
            ("/items/new", "/items/${id}", false),
            ("/items/{id}.json", "/items/7.json", true),
            ("/items/{id}.json", "/items/7.xml", false),
            ("/items/{page?}", "/items", true),
            ("/items", "/items${query}", true),
            ("/items", "/items/7", false),
            ("/files/[...path]", "/files/a/b", true),
            ("/*", "/items", false),
            ("/{slug}", "/items", false),
            ("/items", "https://example.com/items", false),
            ("/${PREFIX}/items", "/api/items", false),
            ("/${PREFIX}/items", "/items", true),
            ("/top(/:page)", "/top", true),
            ("/s/:id/(:title)", "/s/7", true),
            ("/~:name", "/~ann", true),
            ("/~:name", "/ann", false),
            ("/owners/*/pets", "/owners/7/pets", true),
            ("/owners/*/pets", "/owners/7/visits", false),
        ];
        for (pattern, url, fits) in cases {
            let fit = Url::new(url).and_then(|url| Pattern::new(pattern).fit_of_end(&url));
            assert_eq!(
                fit.is_some_and(|(is_whole, _)| is_whole),
                fits,
                "{pattern} {url}"
            );
        }
    }
}
