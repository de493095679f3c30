//! Explains a name that the linker cannot find at head by what became of the symbol that it meant at base.
//!
//! Invariant: that symbol is found by resolving the same use, or the same lookup, at base. Having had the name is not
//! enough.

use super::suspects::has_left_its_place;
use super::{Fault, Search};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, FileStatus, Kind, Visibility};
use crate::base::rules::UseRule;
use crate::delta::changes::{Change, ChangeKind, Version};
use crate::delta::files;
use crate::semantics::facts::Space;
use crate::semantics::lang;
use crate::semantics::link::{Earlier, Missing, Place, Types, Use};
use crate::store::Keys;
use crate::store::manifest::GENERATOR;
use crate::store::tables::EdgeRow;

impl Search<'_> {
    pub(super) fn explain_missing(
        &self,
        used: &Use,
        missing: &Missing,
        earlier: &mut Earlier,
    ) -> Result<Option<Fault>> {
        let diff = &self.comparison.diff;
        let in_place = earlier.in_place(missing, |id| diff.id_at_base(id).clone());
        let same_use = if self.comparison.base.manifest.generator == GENERATOR {
            earlier.same_use(diff.id_at_base(&used.within), used.shape)
        } else {
            self.by_stored_edge(used, missing)?
        };
        // The way to a name may lead through a package of the repository, and on into a dependency's part of it.
        if missing.is_on_the_way && same_use.is_none() && matches!(missing.place, Place::Package(_)) {
            return Ok(None);
        }
        let fault = match (&missing.place, in_place) {
            (Place::Absent { importer, specifier }, Some(module)) => {
                self.absent_module(used, importer, specifier, module, same_use)
            }
            (Place::Types(types), Some(member)) => {
                self.lost_member(missing, types, member.clone()).or_else(|| self.lost_relation(types, missing, member))
            }
            (Place::Types(types), None) => match same_use {
                // The members of a type that is written inside a signature go by the name of the function.
                Some(member) if self.was_member_of(&member, types) => self.lost_member(missing, types, member),
                Some(_) => self.other_receiver(used, missing, types),
                None => self
                    .lost_key(used, missing, types, earlier)
                    .or_else(|| self.lost_generated(used, missing, types, earlier)),
            },
            (Place::Absent { .. }, None) => None,
            // The scopes around a bare name are known only for the use itself.
            (Place::Scope(types), in_place) => {
                let local = earlier.local(diff.id_at_base(&used.within), &missing.name);
                same_use.or(local).or(in_place).and_then(|meant| self.lost_bare_name(used, missing, types, meant))
            }
            (Place::Module(_) | Place::Package(_), in_place) => in_place
                .or(same_use.filter(|meant| self.has_gone(meant)))
                .and_then(|meant| self.lost_export(missing, meant)),
        };
        let Some(mut fault) = fault else { return Ok(None) };
        if self.has_global_names(&fault.target) && fault.rule == UseRule::MissingName {
            // A symbol that only moved is as visible as it was, so the linker has merely lost sight of it.
            if self.has_only_moved(&fault.target) {
                return Ok(None);
            }
            let kind = self.by_old_id.get(&fault.target).map(|change| change.kind);
            let is_code_or_member = matches!(kind, Some(Kind::Function | Kind::Method | Kind::Field | Kind::Variant));
            if !is_code_or_member && *diff.id_at_head(&fault.target) == fault.target {
                fault.doubt = Some("a header from outside or the build may define it".into());
            }
        }
        if fault.doubt.is_none() {
            fault.doubt = self.doubts.about(&fault.target, missing, self.by_old_id.get(&fault.target).copied())?;
        }
        Ok(Some(fault))
    }

    /// What the use meant at a base that cannot be linked again, as far as its edges tell.
    fn by_stored_edge(&self, used: &Use, missing: &Missing) -> Result<Option<SymbolId>> {
        let user = self.comparison.diff.id_at_base(&used.within);
        let mut edges = self.comparison.base.rows::<EdgeRow>(Keys::Exact(user))?;
        edges.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE && edge.dst.name() == missing.name);
        Ok(edges.into_iter().map(|edge| edge.dst).find(|target| self.has_gone(target)))
    }

    /// Whether the symbol with this id at base was removed, renamed or moved, alone or along with its type or file.
    fn has_gone(&self, symbol: &SymbolId) -> bool {
        let has_another_name = self.comparison.diff.id_at_head(symbol).qualified() != symbol.qualified();
        has_another_name
            || self.comparison.is_deleted(symbol.path())
            || self.is_regrouped(symbol.path())
            || self.by_old_id.get(symbol).is_some_and(|change| has_left_its_place(change))
    }

    /// Whether the symbol with this id at base has another id at head, but the same qualified name.
    fn has_only_moved(&self, symbol: &SymbolId) -> bool {
        let new_id = self.comparison.diff.id_at_head(symbol);
        new_id != symbol && new_id.qualified() == symbol.qualified()
    }

    /// Whether the symbol is of a language in which any included file can declare a name, as in C.
    fn has_global_names(&self, symbol: &SymbolId) -> bool {
        lang::of_path(symbol.path()).is_some_and(|language| language.rules.textual_includes)
    }

    fn is_regrouped(&self, path: &str) -> bool {
        self.suspects.unlisted.regrouped.contains(&FilePath::from(path))
    }

    /// The fault of a use of a symbol that has gone.
    fn gone(&self, symbol: SymbolId) -> Fault {
        let new_id = self.comparison.diff.id_at_head(&symbol);
        let (rule, name) = if symbol.is_top_level() {
            (UseRule::MissingModule, symbol.path())
        } else {
            (UseRule::MissingName, symbol.qualified())
        };
        let reason = if self.is_regrouped(symbol.path())
            && !self.by_old_id.get(&symbol).is_some_and(|change| has_left_its_place(change))
        {
            format!("{name} is now in another package or namespace")
        } else if *new_id == symbol {
            format!("{name} was removed")
        } else if symbol.is_top_level() {
            format!("{name} was moved to {}", new_id.path())
        } else if new_id.name() != symbol.name() {
            format!("{name} was renamed to {}", new_id.qualified())
        } else {
            format!("{name} was moved to {new_id}")
        };
        Fault { target: symbol, rule, reason, doubt: None }
    }

    /// `module` is what the specifier meant at base.
    fn absent_module(
        &self,
        used: &Use,
        importer: &SymbolId,
        specifier: &str,
        module: SymbolId,
        same_use: Option<SymbolId>,
    ) -> Option<Fault> {
        if self.comparison.is_deleted(module.path()) || self.is_regrouped(module.path()) {
            return Some(self.gone(same_use.filter(|meant| self.has_gone(meant)).unwrap_or(module)));
        }
        let is_unread = files::find(&self.comparison.files, module.path()).is_some_and(|file| !file.has_symbols());
        if is_unread || used.kind != EdgeKind::Import {
            return None;
        }
        let reason = format!("{specifier} no longer leads to {}", module.path());
        let importer_moved = self.comparison.diff.id_at_base(importer) != importer;
        let doubt = if importer_moved && specifier.starts_with('.') {
            None
        } else {
            Some("a build tool may still find it".into())
        };
        Some(Fault { target: module, rule: UseRule::MissingModule, reason, doubt })
    }

    fn was_member_of(&self, member: &SymbolId, types: &Types) -> bool {
        let owner = member.qualified().rsplit_once('.').map_or("", |(owner, _)| owner);
        let mut old_types = types.ids.iter().map(|id| self.comparison.diff.id_at_base(id));
        // A framework can offer what lies a step deeper, as `api` does the endpoint `api.endpoints.list`.
        let outer = owner.rsplit_once('.').map_or(owner, |(outer, _)| outer);
        !owner.is_empty() && old_types.any(|id| id.path() == member.path() && [owner, outer].contains(&id.qualified()))
    }

    fn lost_member(&self, missing: &Missing, types: &Types, member: SymbolId) -> Option<Fault> {
        let change = self.by_old_id.get(&member).copied().filter(|change| has_left_its_place(change));
        if let Some(change) = change {
            if may_come_from_elsewhere(change, types) {
                return None;
            }
            let mut fault = self.gone(member);
            if types.has_outside_shape && change.change != ChangeKind::Renamed {
                fault.doubt = Some("a type from a dependency may have it".into());
            }
            return Some(fault);
        }
        // The member is an accessor that an annotation of its field or its type used to generate.
        let mut annotated =
            [&member].into_iter().chain(&types.ids).filter_map(|id| self.suspects.change_of_interface(id));
        if missing.space == Space::CALL
            && let Some(fault) = annotated.find_map(|change| no_longer_generated(change, missing, types))
        {
            return Some(fault);
        }
        let changed_type = types.ids.iter().find_map(|id| self.suspects.change_of_interface(id))?;
        if types.is_open || self.is_partly_parsed(member.path()) {
            return None;
        }
        let reason = format!("{} no longer has {}", changed_type.symbol.qualified(), member.qualified());
        Some(Fault { target: changed_type.symbol.clone(), rule: UseRule::MissingName, reason, doubt: None })
    }

    /// A member that an annotation of its type generated, and that is no symbol.
    fn lost_generated(&self, used: &Use, missing: &Missing, types: &Types, earlier: &mut Earlier) -> Option<Fault> {
        let change = types.ids.iter().find_map(|id| self.suspects.change_of_interface(id))?;
        let fault = no_longer_generated(change, missing, types)?;
        if earlier.had_member(self.comparison.diff.id_at_base(&used.within), used.shape) { Some(fault) } else { None }
    }

    /// A member that a framework made from `field`, as it makes a reverse relation, until that field was changed.
    fn lost_relation(&self, types: &Types, missing: &Missing, field: SymbolId) -> Option<Fault> {
        let change = self.by_old_id.get(&field)?;
        let was_attached = change.kind == Kind::Field && field.name() != missing.name;
        if !was_attached || types.is_open || change.change != ChangeKind::Modified {
            return None;
        }
        let reason = format!("{} no longer gives {}", field.qualified(), missing.name);
        Some(Fault { target: field, rule: UseRule::MissingName, reason, doubt: None })
    }

    /// A key of an object literal, which is no symbol.
    fn lost_key(&self, used: &Use, missing: &Missing, types: &Types, earlier: &mut Earlier) -> Option<Fault> {
        let change = types.ids.iter().find_map(|id| self.suspects.change_of_interface(id))?;
        let within = self.comparison.diff.id_at_base(&used.within);
        if types.is_open || !self.suspects.has_lost_a_key(change) || !earlier.had_member(within, used.shape) {
            return None;
        }
        let program = self.programs.head;
        let is_checked = |path: &str| {
            let typing = program.file_at(path).and_then(|file| program.facts(file).checks.typing.as_ref());
            typing.is_some_and(|typing| !typing.rules.is_never_checked)
        };
        let is_certain = is_checked(used.within.path()) && is_checked(change.symbol.path());
        Some(Fault {
            target: change.symbol.clone(),
            rule: UseRule::MissingName,
            reason: format!("the object of {} no longer has {}", change.symbol.qualified(), missing.name),
            doubt: if is_certain { None } else { Some("other code may add it".into()) },
        })
    }

    /// A member that was found at base, because its receiver then had another type.
    fn other_receiver(&self, used: &Use, missing: &Missing, types: &Types) -> Option<Fault> {
        // An author who edited the code may have narrowed the type in a way that the linker cannot follow.
        if types.is_open || !self.is_unedited(&used.within) {
            return None;
        }
        let change = missing.receiver_rests_on.iter().find_map(|id| self.suspects.change_of_interface(id))?;
        let has_declared_type =
            change.after.as_ref().is_some_and(|new| new.card.returns.is_some() || change.kind == Kind::Type);
        if !has_declared_type {
            return None;
        }
        let (symbol, type_name) = (change.symbol.qualified(), types.ids.first()?.qualified());
        let reason = format!("{symbol} now leads to a {type_name}, which has no {}", missing.name);
        Some(Fault { target: change.symbol.clone(), rule: UseRule::WrongType, reason, doubt: None })
    }

    fn lost_bare_name(&self, used: &Use, missing: &Missing, types: &Types, meant: SymbolId) -> Option<Fault> {
        let change = self.by_old_id.get(&meant).copied();
        let is_member = change.is_some_and(|change| matches!(change.kind, Kind::Method | Kind::Field));
        if is_member {
            return self.lost_member(missing, types, meant);
        }
        let went_with_its_type = self.has_only_moved(&meant) && meant.qualified() != meant.name();
        if went_with_its_type {
            return None;
        }
        // A type from outside may have a member of the name, unless the use is as it was when it meant something else.
        if types.is_open && !self.is_unedited(&used.within) {
            return None;
        }
        let user_file = files::find(&self.comparison.files, used.within.path());
        if self.has_gone(&meant) {
            let mut fault = self.gone(meant);
            let rules = self.programs.head.rules(self.programs.head.file_at(used.within.path())?);
            let dropped_its_import = user_file.is_some() && fault.target.path() != used.within.path();
            if rules.shares_globals && dropped_its_import {
                fault.doubt = Some("the name may be a global now".into());
            } else if types.has_outside_imports && user_file.is_some() {
                fault.doubt = Some("an import from outside may have the name now".into());
            }
            return Some(fault);
        }
        if user_file.is_some() || self.is_partly_parsed(meant.path()) {
            return None;
        }
        if self.suspects.is_lost_export(&meant) {
            let reason = format!("no wildcard import brings in {} any more", meant.qualified());
            return Some(Fault { target: meant, rule: UseRule::MissingExport, reason, doubt: None });
        }
        let change = self.suspects.change_of_interface(&meant)?;
        let reason = format!("{} is no longer in sight", change.symbol.qualified());
        Some(Fault { target: meant, rule: UseRule::Inaccessible, reason, doubt: None })
    }

    fn lost_export(&self, missing: &Missing, meant: SymbolId) -> Option<Fault> {
        if self.has_gone(&meant) {
            return Some(self.gone(meant));
        }
        let holder = match &missing.place {
            Place::Module(module) if !self.is_partly_parsed(module.path()) => module.path(),
            Place::Package(package) if files::find(&self.comparison.files, meant.path()).is_some() => package,
            _ => return None,
        };
        if self.is_partly_parsed(meant.path()) {
            return None;
        }
        if meant.is_top_level() {
            let reason = format!("the module or package {} is no longer there", missing.name);
            return Some(Fault { target: meant, rule: UseRule::MissingModule, reason, doubt: None });
        }
        let reason = format!("{holder} no longer exports {}", missing.name);
        Some(Fault { target: meant, rule: UseRule::MissingExport, reason, doubt: None })
    }

    /// Whether the file changed, and its head may declare more than was read.
    fn is_partly_parsed(&self, path: &str) -> bool {
        files::find(&self.comparison.files, path).is_some_and(|file| file.status != FileStatus::Parsed)
    }
}

/// The fault of a use of a generated member, if the change took an annotation away or altered one.
fn no_longer_generated(change: &Change, missing: &Missing, types: &Types) -> Option<Fault> {
    let kept = &change.after.as_ref()?.card.decorators;
    let lost = change.before.as_ref()?.card.decorators.iter().find(|decorator| !kept.contains(decorator))?;
    Some(Fault {
        target: change.symbol.clone(),
        rule: UseRule::MissingName,
        reason: format!("{} lost {lost}, and {} is no longer generated", change.symbol.qualified(), missing.name),
        doubt: if types.is_open { Some("a type from a dependency may have it".into()) } else { None },
    })
}

/// Whether something unseen can stand in for a member that `types` have lost.
fn may_come_from_elsewhere(change: &Change, types: &Types) -> bool {
    let Some(old) = &change.before else { return true };
    if change.change == ChangeKind::Renamed {
        return false;
    }
    // The method of a trait can still come from a default or a derive.
    if old.symbol.id.implements_trait() {
        return true;
    }
    // An outside base may have a method that this one overrode, unless this one is private.
    let is_private = (old.api.is_private_name)(&old.symbol.name) || old.card.visibility == Visibility::Private;
    types.is_open && !is_private && !was_own_data(old)
}

/// Whether it was a variant, or a field that brought its own type or had to be given a value. Any other field may only
/// have set something that an outside base declares.
fn was_own_data(Version { symbol, card, .. }: &Version) -> bool {
    let was_declared = card.required || card.returns.is_some();
    symbol.kind == Kind::Variant || (symbol.kind == Kind::Field && was_declared)
}
