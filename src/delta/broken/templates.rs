//! Finds the code that still renders a template whose file is gone.
//!
//! Invariant: a render is reported only if its pattern found that file at base, and finds none at head.

use std::collections::BTreeSet;

use super::{Breaks, Fault};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::rules::UseRule;
use crate::delta::Comparison;
use crate::semantics::facts::{Expr, Facts};
use crate::semantics::lang::templates::is_template;
use crate::semantics::link::TemplateFiles;
use crate::store::Keys;
use crate::store::manifest::GENERATOR;
use crate::store::tables::{FactsRow, FileRow, ReverseEdgeRow};

pub fn add_lost(comparison: &Comparison, breaks: &mut Breaks) -> Result<()> {
    let Comparison { base, head, diff, files, .. } = comparison;
    let may_have_lost_one = files.iter().any(|file| is_template(&file.path));
    if !may_have_lost_one || head.manifest.generator != GENERATOR {
        return Ok(());
    }
    let (old_files, new_files) = (base.rows::<FileRow>(Keys::All)?, head.rows::<FileRow>(Keys::All)?);
    let (old_paths, new_paths) = (template_paths(&old_files), template_paths(&new_files));
    let lost = old_paths.iter().filter(|path| new_paths.binary_search(path).is_err());
    let mut lost_ids: Vec<SymbolId> = lost.map(|path| SymbolId::new(path, "")).collect();
    lost_ids.sort_unstable_by(|left, right| left.as_str().cmp(right.as_str()));
    let keys: Vec<&str> = lost_ids.iter().map(SymbolId::as_str).collect();
    let edges = base.rows::<ReverseEdgeRow>(Keys::AnyOf(&keys))?;
    let renderers: BTreeSet<FilePath> = edges.iter().map(|edge| edge.src.path().into()).collect();

    let (at_base, at_head) = (TemplateFiles::of_paths(&old_paths), TemplateFiles::of_paths(&new_paths));
    for old_path in renderers {
        let top_level = old_path.top_level();
        let path = diff.id_at_head(&top_level).path();
        let Some(facts) = head.row::<FactsRow>(path)?.and_then(|row| Facts::unpack(&row.facts.0)) else { continue };
        for reference in &facts.references {
            let Expr::Template { pattern, is_optional } = *facts.expr(reference.expr) else { continue };
            let pattern = facts.names.text(pattern);
            if at_head.find(path, pattern).is_empty()
                && let Some(template) = at_base.find(&old_path, pattern).first()
            {
                let renderer = facts.names.text(facts.symbols[reference.from.index()].key);
                let fault = fault(comparison, old_paths[template.index()], is_optional);
                breaks.add(reference.line, SymbolId::new(path, renderer), fault);
            }
        }
    }
    Ok(())
}

/// A template that is no longer parsed is still there.
fn template_paths(files: &[FileRow]) -> Vec<&str> {
    files.iter().map(|file| file.path.as_str()).filter(|path| is_template(path)).collect()
}

fn fault(comparison: &Comparison, template: &str, is_optional: bool) -> Fault {
    let target = SymbolId::new(template, "");
    let new_id = comparison.diff.id_at_head(&target);
    let fate = if *new_id == target { "removed".to_owned() } else { format!("moved to {}", new_id.path()) };
    let doubt = if is_optional { Some("it may not be needed, or come from a dependency".into()) } else { None };
    Fault { reason: format!("the template {template} was {fate}"), target, rule: UseRule::MissingModule, doubt }
}
