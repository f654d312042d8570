//! Drops the parameters, variables and stores that turned out unused, and gives out names.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::{Bindings, Lowering};
use crate::frontend::{dead_stores, induction, updates};
use crate::ir::{
    Access, Affine, Condition, Expr, ExprKind, FinalValue, Parameter, Region, Storage, Subscript,
    Term, VariableId, parameters_in, unused_name,
};

impl Lowering<'_> {
    /// The sizes that shape the region. Macros that do not are folded next time.
    fn shaping_sizes(&mut self, region: &Region) -> BTreeSet<usize> {
        let references =
            region.statements.iter().flat_map(|it| it.action.references()).collect_vec();
        let subscripts =
            references.iter().flat_map(|it| &it.access.subscripts).filter_map(Subscript::as_affine);
        let extents = region.variables.iter().flat_map(|variable| extents_of(&variable.storage));
        let declared = self.objects.iter().flat_map(|it| &it.view).flat_map(|view| &view.extents);
        let ends = region
            .final_values
            .iter()
            .flat_map(|it| it.when.values().into_iter().chain([&it.value]));
        let domains = region.schedule.leaves.iter().map(|leaf| &leaf.domain);
        let conditions = domains.chain([&region.requirement]).flat_map(Condition::values);
        let shaping =
            parameters_in(subscripts.chain(extents).chain(declared).chain(ends).chain(conditions));
        let idle = self
            .sizes
            .iter()
            .enumerate()
            .filter(|(at, size)| size.is_macro && !shaping.contains(at));
        self.next.folded.extend(idle.map(|(_, size)| size.spelling.clone()));
        shaping
    }

    pub(super) fn compacted(&mut self, mut region: Region) -> (Region, Bindings) {
        let sizes = self.shaping_sizes(&region).into_iter().collect_vec();
        let renumber = |value: &Affine| {
            value.replace(&|term| match term {
                Term::Parameter(old) => {
                    Some(Affine::parameter(sizes.partition_point(|it| it < old)))
                }
                _ => None,
            })
        };
        let mut bindings = std::mem::take(&mut self.bindings);
        bindings.locals = self.locals.keys().copied().collect();
        bindings.sizes = sizes.iter().map(|at| self.sizes[*at].spelling.clone()).zip(0..).collect();
        bindings.parameter_types = sizes.iter().map(|at| self.sizes[*at].ty).collect();

        let as_parameter = |part: &Expr| {
            let variable = &region.variables[part.as_load()?.variable.0];
            let number = bindings
                .sizes
                .get(&variable.spelling)
                .filter(|_| variable.storage == Storage::Invariant)?;
            Some(Expr { kind: ExprKind::Index(Affine::parameter(*number)), ty: part.ty })
        };
        for (statement, leaf) in region.statements.iter_mut().zip(&region.schedule.leaves) {
            // The walk spoke of levels. A counter is its level or minus that, and so the reverse.
            let in_counters = statement.action.map(&|value| leaf.place(&renumber(value)));
            statement.action = in_counters.rewrite(&as_parameter);
        }
        for leaf in &mut region.schedule.leaves {
            leaf.domain = leaf.domain.map(&renumber);
        }
        induction::substitute(&mut region);
        region.site.blocks = region.blocks();
        updates::as_reductions(&mut region);
        // The reference still stores to these, so it needs to be given them.
        let idle = dead_stores::remove(&mut region)
            .into_iter()
            .filter(|id| region[*id].storage == Storage::Scalar);
        let references = region.statements.iter().flat_map(|it| it.action.references());
        let touched = references
            .map(|it| it.access.variable)
            .chain(region.final_values.iter().map(|it| it.counter));
        let objects = touched.chain(idle).map(|id| id.0).sorted().dedup().collect_vec();
        let id = |old: VariableId| VariableId(objects.partition_point(|it| *it < old.0));
        for statement in &mut region.statements {
            statement.action =
                statement.action.map_accesses(&|it| Access { variable: id(it.variable), ..it });
        }
        for end in &mut region.final_values {
            *end = FinalValue {
                counter: id(end.counter),
                when: end.when.map(&renumber),
                value: renumber(&end.value),
            };
        }
        let unsigned = bindings.parameter_types.iter().positions(|ty| !ty.is_signed());
        let natural =
            Condition::all(unsigned.map(|number| Condition::at_most(0, Affine::parameter(number))));
        region.requirement = region.requirement.map(&renumber) & natural;

        bindings.sealed =
            objects.iter().positions(|at| self.objects[*at].is_sealed).map(VariableId).collect();
        region.variables = objects.iter().map(|at| region.variables[*at].clone()).collect();
        for (variable, at) in region.variables.iter_mut().zip(&objects) {
            if let Storage::Array { extents } | Storage::Local { extents, .. } =
                &mut variable.storage
            {
                *extents = extents.iter().map(renumber).collect();
            }
            let mut view = self.objects[*at].view.clone();
            view.iter_mut().flat_map(|view| &mut view.extents).for_each(|it| *it = renumber(it));
            bindings
                .views
                .extend((!matches!(variable.storage, Storage::Local { .. })).then_some(view));
        }
        let parameters = sizes.iter().map(|at| &self.sizes[*at]);
        region.parameters = parameters
            .map(|size| Parameter {
                name: size.stem.clone(),
                spelling: size.spelling.clone(),
                value: size.value,
            })
            .collect();
        self.give_names(&mut region);
        (region, bindings)
    }

    /// Makes stems into names. The user's own name is kept where nothing else has it.
    fn give_names(&self, region: &mut Region) {
        let file = self.context.file;
        let loops = region.schedule.leaves.iter().flat_map(|leaf| &leaf.loops);
        let mut taken: HashSet<_> = loops.map(|each| each.name.clone()).collect();
        let is_local = |storage: &Storage| matches!(storage, Storage::Local { .. });
        let variables = region.variables.iter_mut().sorted_by_key(|it| is_local(&it.storage));
        let parameters = region.parameters.iter_mut().map(|it| (&mut it.name, &it.spelling));
        for (name, spelling) in parameters.chain(variables.map(|it| (&mut it.name, &it.spelling))) {
            let is_macro = file.unit.macros.contains(name) || file.unit.macros.contains(spelling);
            let stem = if is_macro { format!("{name}_") } else { name.clone() };
            *name = unused_name(&stem, |it| {
                taken.contains(it) || (it != spelling || is_macro) && file.names.contains(it)
            });
            taken.insert(name.clone());
        }
    }
}

fn extents_of(storage: &Storage) -> &[Affine] {
    match storage {
        Storage::Array { extents } | Storage::Local { extents, .. } => extents,
        _ => &[],
    }
}
