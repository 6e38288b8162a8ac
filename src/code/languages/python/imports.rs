//! Python's `import`, and the modules that it leads to.

use tree_sitter::Node;

use super::SPEC;
use crate::base::RelPath;
use crate::base::words::bare_name;
use crate::code::Import;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{field_text, text_of};

/// What follows a module's path in the name of its file.
const MODULE_SUFFIXES: &[&str] = &[".py", "/__init__.py", ".pyi", "/__init__.pyi"];

/// Every import is a re-export: whoever imports this module can reach the name through it.
pub fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let from_module = field_text(node, "module_name", text);
    let mut imports = Vec::new();
    for item in node.children_by_field_name("name", &mut node.walk()) {
        let name = field_text(item, "name", text).unwrap_or(text_of(item, text));
        let alias = field_text(item, "alias", text);
        let import = match from_module {
            Some(module) => Import::of_name(node, module, name).with_alias(alias),
            // After `import a.b` the module is called `a.b`, not `b`.
            None if alias.is_none() && name.contains('.') => {
                Import::of_module(node, name).with_alias(Some(name))
            }
            None => Import::of_module(node, name).with_alias(alias),
        };
        imports.push(import.reexported());
    }
    if let Some(module) = from_module
        && text_of(node, text).ends_with('*')
    {
        imports.push(Import::wildcard(node, module).reexported());
    }
    imports
}

pub fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    if module.starts_with('.') {
        return locate_relative(resolver, from, module).unwrap_or(Resolution::Unknown);
    }
    let package = module.split('.').next().unwrap_or_default();
    locate_absolute(resolver, from, module, package)
        .unwrap_or_else(|| Resolution::External(package.to_owned()))
}

/// `.a` is in the importing file's folder, `..a` in the one above, and so on.
fn locate_relative(resolver: &Resolver, from: &File, module: &str) -> Option<Resolution> {
    let name = module.trim_start_matches('.');
    let dots = module.len() - name.len();
    let folder = from.path.ancestors().nth(dots - 1)?;
    if name.is_empty() {
        return resolver.first(&folder, "", &["__init__.py"]);
    }
    resolver.first(&folder, &name.replace('.', "/"), MODULE_SUFFIXES)
}

/// `sys.path` is not known, so any folder that is not itself a package may be on it.
fn locate_absolute(
    resolver: &Resolver,
    from: &File,
    module: &str,
    package: &str,
) -> Option<Resolution> {
    let last_part = bare_name(module);
    if !resolver.has_module(last_part, SPEC.extensions) {
        return None;
    }
    let path = module.replace('.', "/");

    // First the folders above the importing file, nearest first.
    for folder in from.path.ancestors() {
        if resolver.is_module_folder(&folder) {
            continue;
        }
        let found = resolver
            .first(&folder, &path, MODULE_SUFFIXES)
            .or_else(|| resolver.first(&folder.child("src"), &path, MODULE_SUFFIXES));
        // In `redis.py`, `import redis` is the library.
        if found.is_some() && folder.join(&format!("{path}.py")).as_ref() != Some(&from.path) {
            return found;
        }
    }

    // Then the folders that manifests put on the path. Only these can hold a namespace package.
    let mut roots = resolver.packages.python.seen_from(&from.path, module);
    if let Some(found) = roots.find_map(|root| resolver.first(root, &path, MODULE_SUFFIXES)) {
        return Some(found);
    }

    // Then any other folder that holds the package, as in a monorepo.
    let holds_package = |folder: &str| {
        RelPath::parse(folder).is_ok_and(|folder| {
            !resolver.is_module_folder(&folder) && resolver.is_module_folder(&folder.child(package))
        })
    };
    if let Some(found) = resolver.ending_with(from, &format!("{path}.py"), holds_package) {
        return Some(found);
    }
    let Some((_, path_in_package)) = path.split_once('/') else {
        return resolver.ending_with(from, &format!("{path}/__init__.py"), holds_package);
    };

    // Last, the root may itself be the package, whose name is then in none of the paths.
    let root = RelPath::root();
    if !resolver.is_module_folder(&root) {
        return None;
    }
    resolver.first(&root, path_in_package, MODULE_SUFFIXES)
}
