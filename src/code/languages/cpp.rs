//! C++, where it differs from C.

use super::c;
use crate::base::RelPath;
use crate::code::Language;
use crate::code::spec::Spec;

pub const SPEC: Spec = Spec {
    name: "C++",
    extensions: &["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    claims_file: is_cpp_header,
    header_extensions: &["h", "hh", "hpp", "hxx"],
    family: Some(Language::C),
    grammar: || tree_sitter_cpp::LANGUAGE.into(),

    implicit_self: true,
    ..c::SPEC
};

/// Both languages call their headers `.h`.
fn is_cpp_header(path: &RelPath, text: &str) -> bool {
    const CPP_ONLY: &[&str] = &[
        "\nnamespace ",
        "\nclass ",
        "\ntemplate",
        "\npublic:",
        "\n public:",
    ];
    path.extension() == "h" && CPP_ONLY.iter().any(|start| text.contains(start))
}
