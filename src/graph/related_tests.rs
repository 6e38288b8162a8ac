//! The tests of a file or a definition, beyond those that call it.

use super::{Graph, Use};
use crate::base::words;
use crate::code::Definition;
use crate::model::{Project, Role, Source, Symbol};

const MAX_NAMED_TESTS: usize = 8;

/// The test files that are named after a file, then those that use it. `tests` is the graph of the tests.
pub fn tests_of_file<'a>(project: &'a Project, tests: &Graph, source: &Source) -> Vec<&'a Source> {
    let stem = words::stem(&source.path.stem().to_lowercase());
    // Many files are called `index` or `handler`. A test of such a name must match the folder's name too.
    let has_common_name = project.sources.values().any(|other| {
        other.role == Role::Code
            && other.path.name() == source.path.name()
            && other.path != source.path
    });
    let is_named_after = |test: &Source| {
        tested_stem(test) == stem
            && (!has_common_name || test.path.folder().name() == source.path.folder().name())
    };
    let mut found: Vec<&Source> = project
        .sources
        .values()
        .map(|test| &**test)
        .filter(|test| test.role == Role::Test && test.outline().is_some())
        .filter(|test| is_named_after(test) || tests.names_used(&test.path, &source.path).is_some())
        .collect();
    found.sort_by_key(|test| {
        let is_beside = test.path.folder_str() == source.path.folder_str();
        (!is_named_after(test), !is_beside)
    });
    found
}

/// `pool` for `test_pools`, `pool.spec` and `PoolTests`.
fn tested_stem(test: &Source) -> String {
    let name = test.path.stem().to_lowercase();
    let mut bare = name.trim_end_matches("tests");
    for affix in ["test", "spec"] {
        bare = bare.trim_start_matches(affix).trim_end_matches(affix);
    }
    words::stem(bare.trim_matches(['_', '-', '.']))
}

/// The tests that have the words of a definition's name side by side in theirs, but for its `known` users.
pub fn tests_named_after<'a>(
    project: &'a Project,
    definition: &Definition,
    known: &[Use],
) -> Vec<Symbol<'a>> {
    let mut wanted = name_stems(definition.name());
    // With nothing better, `test_auth_header` will do for `build_auth_header`.
    if wanted.len() > 2 && known.is_empty() {
        wanted.remove(0);
    }
    if wanted.len() < 2 {
        return Vec::new();
    }
    let has_wanted_words = |name: &str| {
        let stems = name_stems(name);
        stems
            .windows(wanted.len())
            .any(|run| wanted.iter().all(|stem| run.contains(stem)))
    };
    project
        .symbols()
        .filter(|test| test.definition.kind.is_callable() && test.is_test())
        .filter(|test| has_wanted_words(test.definition.name()))
        .filter(|test| !known.iter().any(|usage| usage.caller() == Some(*test)))
        .take(MAX_NAMED_TESTS)
        .collect()
}

fn name_stems(name: &str) -> Vec<String> {
    words::parts(name).into_iter().map(words::stem).collect()
}
