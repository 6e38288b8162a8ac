//! Hashes of a project, by which a later process tells whether a saved result still holds.

use super::Project;
use crate::base::Digest;
use crate::code::Answers;

impl Project {
    /// It covers the settings, and the path and content of every file.
    pub fn digest(&self) -> Digest {
        let sources = self.sources.values().map(|it| (&it.path, it.digest));
        let pages = self.pages.values().map(|it| (&it.path, it.digest));
        let files = Vec::from_iter(sources.chain(pages));
        let all = (format!("{:?}", self.layout), files, &self.left_out);
        Digest::of_value(&all)
    }

    /// What each lookup in the resolver, or by [`Project::source`], would find.
    pub fn answers(&self) -> Answers {
        let mut answers = self.resolver().answers(self.manifests_digest());
        for source in self.sources.values() {
            let dependency_key = source.outline().map(|outline| outline.dependency_key);
            let kind = (source.role, source.line_count == 0, dependency_key);
            answers.add_source(source.path.as_str(), kind);
        }
        answers
    }
}
