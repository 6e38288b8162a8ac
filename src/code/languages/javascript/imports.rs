//! JavaScript's `import`, `export` and `require`, and the files that they lead to.

use serde_json::Value;
use tree_sitter::Node;

use crate::base::RelPath;
use crate::code::Import;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{child_of_kind, children, field_text, names, text_of, unquoted};

/// The module of `export { a as b }`, which names none.
const OWN_FILE: &str = "";
/// A longer call is a chain that only starts with `require(…)`.
const MAX_REQUIRE_BYTES: usize = 200;
/// What may follow a module's path in the name of its file, in the order in which they are tried.
const MODULE_SUFFIXES: &[&str] = &[
    "",
    ".ts",
    ".tsx",
    ".js",
    ".jsx",
    ".mjs",
    ".cjs",
    ".mts",
    ".cts",
    ".d.ts",
    "/index.ts",
    "/index.tsx",
    "/index.js",
    "/index.jsx",
];

pub fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let imports = match node.kind() {
        "call_expression" => read_require_call(node, text),
        "variable_declarator" => read_required_variable(node, text),
        _ => Some(read_statement(node, text)),
    };
    imports.unwrap_or_default()
}

/// The `a` in code that starts with `require("a")` or `import("a")`.
fn required_module(code: &str) -> Option<&str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let argument = code
        .strip_prefix("require(")
        .or(code.strip_prefix("import("))?;
    argument.strip_prefix(QUOTES)?.split(QUOTES).next()
}

/// `require("a")`.
fn read_require_call(node: Node, text: &str) -> Option<Vec<Import>> {
    let call = text_of(node, text);
    if call.len() >= MAX_REQUIRE_BYTES {
        return None;
    }
    Some(vec![Import::unnamed(node, required_module(call)?)])
}

/// `const a = require("a")`, `const { b } = require("a")` or `const b = require("a").b`.
fn read_required_variable(node: Node, text: &str) -> Option<Vec<Import>> {
    let value = field_text(node, "value", text)?;
    let module = required_module(value)?;
    let variable = field_text(node, "name", text)?;
    let takes_members = variable.starts_with('{') || value.ends_with(variable);
    let imports = names(variable).map(|name| {
        if takes_members {
            Import::of_name(node, module, name)
        } else {
            default_import(node, module, name)
        }
    });
    Some(imports.collect())
}

fn default_import(node: Node, module: &str, local_name: &str) -> Import {
    Import::of_name(node, module, "default").with_alias(Some(local_name))
}

/// An `import` or `export` statement.
fn read_statement(node: Node, text: &str) -> Vec<Import> {
    let source = field_text(node, "source", text);
    let module = source.map_or(OWN_FILE, unquoted);
    let mut imports = read_clause(node, module, text);
    if source.is_none() {
        // Of a file's own exports, only those that rename something lead anywhere new.
        imports
            .retain(|import| import.alias.is_some() && import.name.as_deref() != Some("default"));
    } else if imports.is_empty() {
        imports.push(Import::unnamed(node, module));
    }
    for import in &mut imports {
        import.is_reexport = node.kind() == "export_statement";
    }
    imports
}

/// What a statement lists before `from`.
fn read_clause(statement: Node, module: &str, text: &str) -> Vec<Import> {
    let clause = child_of_kind(statement, &["import_clause"]).unwrap_or(statement);
    let mut imports = Vec::new();
    for part in children(clause) {
        match part.kind() {
            "identifier" => imports.push(default_import(statement, module, text_of(part, text))),
            "namespace_import" | "namespace_export" => {
                let alias = names(text_of(part, text)).next_back();
                imports.push(Import::of_module(statement, module).with_alias(alias));
            }
            "*" => imports.push(Import::wildcard(statement, module)),
            "named_imports" | "export_clause" => {
                for specifier in children(part) {
                    if let Some(name) = field_text(specifier, "name", text) {
                        let alias = field_text(specifier, "alias", text);
                        imports.push(Import::of_name(statement, module, name).with_alias(alias));
                    }
                }
            }
            _ => {}
        }
    }
    imports
}

pub fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    if module == OWN_FILE || module.starts_with('.') {
        let path = if module == OWN_FILE {
            from.path.name()
        } else {
            module
        };
        return module_file(resolver, &from.path.folder(), path).unwrap_or(Resolution::Unknown);
    }
    for alias in &resolver.packages.aliases {
        if from.path.is_within(&alias.scope)
            && let Some(path) = alias.apply(module)
            && let Some(file) = module_file(resolver, &alias.base, &path)
        {
            return file;
        }
    }
    let name = package_of(module);
    let Some(package) = resolver
        .packages
        .npm
        .iter()
        .find(|package| package.name == name)
    else {
        return Resolution::External(name.to_owned());
    };
    let subpath = &module[name.len()..];
    ["src", "lib", "."]
        .iter()
        .find_map(|top| module_file(resolver, &package.folder, &format!("{top}{subpath}")))
        .unwrap_or(Resolution::Unknown)
}

/// `a/b` is in the package `a`, and `@scope/a/b` in `@scope/a`.
fn package_of(module: &str) -> &str {
    let slashes_in_name = usize::from(module.starts_with('@'));
    match module.match_indices('/').nth(slashes_in_name) {
        Some((end, _)) => &module[..end],
        None => module,
    }
}

fn module_file(resolver: &Resolver, folder: &RelPath, path: &str) -> Option<Resolution> {
    if let Some(file) = resolver.first(folder, path, MODULE_SUFFIXES) {
        return Some(file);
    }
    // TypeScript imports `a.ts` as `a.js`, the name that it will have once compiled.
    let (stem, extension) = path.rsplit_once('.')?;
    if !extension.contains("js") {
        return None;
    }
    resolver.first(folder, stem, MODULE_SUFFIXES)
}

/// An entry of `paths` in a `tsconfig.json`, such as `"@/*": ["src/*"]`.
#[derive(Clone)]
pub struct PathAlias {
    /// The folder whose files it applies to.
    pub scope: RelPath,
    /// `@/*`.
    pub pattern: String,
    /// The folder that `target` starts from.
    base: RelPath,
    /// `src/*`.
    target: String,
}

impl PathAlias {
    /// The path from `base` that a module's name stands for, if it fits the pattern.
    fn apply(&self, module: &str) -> Option<String> {
        match self.pattern.split_once('*') {
            Some((prefix, suffix)) => {
                let matched = module.strip_prefix(prefix)?.strip_suffix(suffix)?;
                Some(self.target.replace('*', matched))
            }
            None if self.pattern == module => Some(self.target.clone()),
            None => None,
        }
    }
}

/// The aliases that a `tsconfig.json` or `jsconfig.json` in `folder` declares.
pub fn path_aliases(folder: &RelPath, config: &str) -> Option<Vec<PathAlias>> {
    let config = parse_json(config)?;
    let options = &config["compilerOptions"];
    let base_url = options["baseUrl"].as_str();
    let base = folder.join(base_url.unwrap_or("."))?;
    let alias = |pattern: &str, target: &str| PathAlias {
        scope: folder.clone(),
        pattern: pattern.into(),
        base: base.clone(),
        target: target.into(),
    };
    let mut aliases = Vec::new();
    if let Some(paths) = options["paths"].as_object() {
        for (pattern, targets) in paths {
            let Some(targets) = targets.as_array() else {
                continue;
            };
            for target in targets.iter().filter_map(Value::as_str) {
                aliases.push(alias(pattern, target));
            }
        }
    }
    // With a `baseUrl`, any module may be named by its path from there.
    if base_url.is_some() {
        aliases.push(alias("*", "*"));
    }
    Some(aliases)
}

/// The name in a `package.json`.
pub fn package_name(manifest: &str) -> Option<String> {
    Some(parse_json(manifest)?["name"].as_str()?.to_owned())
}

/// Allows comments and trailing commas, as TypeScript does.
fn parse_json(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}
