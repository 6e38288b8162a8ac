//! Whether a constructor's local can reach the field whose name it shares.

use crate::code::{Setting, SettingKind, is_building_word, names};
use crate::evidence::version::FileVersion;

impl FileVersion {
    /// Whether `setting` declares a local that goes into no other value and no object of the type.
    pub(super) fn is_unrelated_local(&self, setting: &Setting, type_name: &str) -> bool {
        let (Some(structure), Some(function)) =
            (self.structure(), self.definition_at(setting.value.start))
        else {
            return false;
        };
        let target = setting.span.start..setting.value.start;
        let is_local = structure
            .syntax
            .variables
            .declarations_of(&target)
            .any(|it| it.contains(&setting.value.start));
        if !is_local || setting.kind != SettingKind::Assignment || !function.kind.is_callable() {
            return false;
        }
        let is_stored = |at: usize| {
            let mut settings = structure.syntax.settings.iter();
            settings.any(|it| it.span.start >= setting.span.end && it.value.contains(&at))
        };
        let builds = |at: usize| {
            let statement = self.statements().iter().rfind(|it| it.contains(&at));
            statement.is_none_or(|span| {
                self.tokens_in(span.clone()).iter().any(|token| {
                    let word = token.text.trim_start_matches('$');
                    word == type_name || is_building_word(word)
                })
            })
        };
        let later = self.tokens_in(setting.value.end..function.span.end);
        let text_at = |index: usize| later.get(index).map_or("", |it| it.text.as_str());
        !later.iter().enumerate().any(|(index, token)| {
            let before = index.checked_sub(1).map_or("", text_at);
            let is_member = matches!(before, "." | "->");
            let is_label = matches!(before, "{" | "(" | ",") && text_at(index + 1) == ":";
            let is_named =
                names(&token.text).any(|it| it.trim_start_matches('$') == setting.name());
            is_named && !is_member && !is_label && (is_stored(token.at) || builds(token.at))
        })
    }
}
