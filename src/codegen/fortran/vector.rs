//! Prints an action for all the lanes of a vector, as a loop that gfortran makes one vector of.

use itertools::Itertools;

use super::expression::binding;
use super::lines::{Lines, Locals, conditional, construct, scoped};

use super::names::Scope;
use crate::codegen::code::{Block, Lanes, VectorAction};
use crate::codegen::program::Home;
use crate::ir::{Access, Action, Affine, Bound, Condition, Expr, Names, Precedence};

/// The loop over the lanes of one vector.
struct LaneLoop<'a> {
    /// The place inside it.
    scope: Scope<'a>,
    name: String,
    lanes: Lanes,
}

/// The action in the lanes where `mask`, which is the first lane's test, holds.
pub fn action(
    vector: &VectorAction,
    mask: Option<&Condition>,
    outer: &Scope,
    locals: &mut Locals,
) -> Lines {
    let each = LaneLoop::new(vector.lanes, outer);
    let (scope, action) = (&each.scope, vector.action.map(&|value| each.moved(value)));
    let hints = each.hints(&action);
    let Some(test) = mask.map(|mask| mask.map(&|value| each.moved(value))) else {
        return each.around(&hints, each.unmasked(&action));
    };
    let run = each.run(&test);
    if let Some([first, last]) = run.as_ref().filter(|_| each.is_scattered(&action)) {
        // gfortran has no masked vectors for these, so the idle lanes would only cost time.
        let head = format!("do {} = {}, {}", each.name, scope.bound(first), scope.bound(last));
        return [
            vec!["!GCC$ novector".into()],
            construct(head, scope.statement(&action), "end do"),
        ]
        .concat();
    }
    let is_any = match vector.may_be_empty {
        true => run.map(|[first, last]| first.at_most(&last)),
        false => Some(Condition::TRUE),
    };
    let (Some((target, value)), Some(is_any)) = (action.as_assignment(), is_any) else {
        return each.around(&hints, conditional(scope.condition(&test), scope.statement(&action)));
    };

    let mut local = |purpose: &str, like: &Expr| {
        let name = scope.namer.reserved(&format!("{purpose}_{:?}", like.ty).to_lowercase());
        locals.push((like.ty.fortran_name(), name.clone()));
        name
    };
    // Under a test, gfortran vectorises neither one cell for all lanes nor anything in parentheses.
    let mut guarded = Scope { is_guarded: true, ..scope.clone() };
    let mut shared = each.shared_parts(value);
    // Lanes that add to one cell take turns, and each must see what the last one left.
    let reads_target = |part: &&Expr| part.as_load() == Some(target);
    shared.retain(|whole| !whole.parts().iter().any(reads_target));
    let parts = [("same", shared), ("part", each.bracketed_parts(value))];
    let [before, mut steps] = parts.map(|(purpose, parts)| {
        let held = parts.into_iter().unique().zip(1..).map(|(part, number)| {
            let (name, text) = (local(&format!("{purpose}{number}"), part), guarded.expr(part));
            guarded.held.push((part.clone(), name.clone()));
            format!("{name} = {text}")
        });
        held.collect_vec()
    });
    let test = scope.condition(&test);
    let body = if scope.program.is_vector(target) {
        // A masked store to a register would stall its next load.
        let (lane, register) = (local("lane", value), scope.access(target));
        steps.push(format!("{lane} = {}", guarded.expr(value)));
        let start = format!("{lane} = {}", if vector.may_overwrite { "0" } else { &register });
        [vec![start], conditional(test, steps), vec![format!("{register} = {lane}")]].concat()
    } else {
        conditional(test, [steps, guarded.statement(&action)].concat())
    };
    let lines = [before, each.around(&hints, body)].concat();
    if is_any == Condition::TRUE { lines } else { conditional(outer.condition(&is_any), lines) }
}

/// Moves a block by way of a small square. gfortran reads or writes its columns with shuffles.
pub fn transpose(block: &Block, outer: &Scope) -> Lines {
    let each = LaneLoop::new(block.lanes, outer);
    let (scope, lane, square) = (&each.scope, &each.name, outer.namer.reserved("square"));
    let copy = |near: String, far: String| match block.is_store {
        true => format!("{far} = ({near})"),
        false => format!("{near} = ({far})"),
    };
    let rows = (0..block.lanes.count as i64).flat_map(|row| {
        let first = block.first.map(&|value| block.lanes.moved(value, &row.into()));
        let mut cell = first.cell().expect("a block's cells are affine");
        let column = cell.pop().map(|column| column + Affine::level(each.level()));
        let cell = Access::new(first.variable, cell.into_iter().chain(column));
        each.around(&[], vec![copy(format!("{square}({lane}, {row})"), scope.access(&cell))])
    });
    let columns = block.registers.iter().enumerate().map(|(column, &register)| {
        copy(scope.access(&Access::new(register, [])), format!("{square}({column}, {lane})"))
    });
    let mut moves = [rows.collect(), each.around(&[], columns.collect())];
    if block.is_store {
        moves.reverse();
    }
    let (ty, last) = (scope.type_of(block.first.variable), block.lanes.count - 1);
    scoped(vec![format!("{ty} :: {square}(0:{last}, 0:{last})")], moves.concat())
}

impl<'a> LaneLoop<'a> {
    fn new(lanes: Lanes, outer: &Scope<'a>) -> Self {
        let scope = outer.inside("l");
        Self { name: scope.counter(), scope, lanes }
    }

    fn level(&self) -> usize {
        self.scope.levels.len() - 1
    }

    fn moved(&self, value: &Affine) -> Affine {
        self.lanes.moved(value, &Affine::level(self.level()))
    }

    /// gfortran unrolls short loops before it looks for vectors, but not beyond the given factor.
    /// Half the lanes is too few for that, and enough to finish the job if its vectors are narrower.
    fn around(&self, hints: &[&str], body: Lines) -> Lines {
        let unroll = format!("unroll {}", (self.lanes.count / 2).max(1));
        let hints = hints.iter().copied().chain([&*unroll]).map(|hint| format!("!GCC$ {hint}"));
        let head = format!("do {} = 0, {}", self.name, self.lanes.count - 1);
        hints.chain(construct(head, body, "end do")).collect()
    }

    /// Whether the lanes' cells of some array are not side by side.
    fn is_scattered(&self, action: &Action) -> bool {
        action.references().iter().any(|it| !matches!(it.access.stride(self.level()), Some(0 | 1)))
    }

    fn hints(&self, action: &Action) -> Vec<&'static str> {
        if action.calls_vector_library() {
            return vec!["novector"];
        }
        let references = action.references();
        let in_memory = references.iter().filter(|it| !it.access.subscripts.is_empty());
        let stride = |cell: &Access| cell.stride(self.level());
        let is_independent = action.as_assignment().is_some_and(|(target, _)| {
            let mut others = in_memory.map(|it| it.access).filter(|it| *it != target);
            let is_own = self.scope.program[target.variable].home == Home::User;
            stride(target).is_some_and(|stride| stride != 0)
                && others.any(|it| it.variable == target.variable || !is_own)
        });
        let hints =
            [is_independent.then_some("ivdep"), self.is_scattered(action).then_some("vector")];
        hints.into_iter().flatten().collect()
    }

    fn unmasked(&self, action: &Action) -> Lines {
        match action.as_assignment() {
            // Without the parentheses it would become a `memcpy`, and the register memory.
            Some((target, value)) if value.ty.is_float() && value.as_load().is_some() => {
                vec![format!("{} = ({})", self.scope.access(target), self.scope.expr(value))]
            }
            _ => self.scope.statement(action),
        }
    }

    /// The first and the last lane that pass the test, if all between them do.
    fn run(&self, test: &Condition) -> Option<[Bound; 2]> {
        let (mut firsts, mut lasts) = (vec![0.into()], vec![(self.lanes.count as i64 - 1).into()]);
        for part in test.conjuncts() {
            let (first, last) = part.run(self.level())?;
            firsts.extend(first);
            lasts.extend(last);
        }
        Some([Bound::greatest(firsts)?, Bound::least(lasts)?])
    }

    /// The real parts that differ between lanes and need parentheses, innermost first.
    fn bracketed_parts<'e>(&self, expr: &'e Expr) -> Vec<&'e Expr> {
        let certain = expr.operands().into_iter().take(expr.certain_operands()).enumerate();
        let varying = certain.filter(|(_, it)| self.scope.program.varies(it, self.level()));
        let parts = varying.flat_map(|(position, operand)| {
            let is_bracketed = match (binding(expr), binding(operand)) {
                (Some(outer), Some(inner)) => {
                    inner < outer || inner == outer && position > 0 || inner == Precedence::Prefix
                }
                _ => false,
            };
            self.bracketed_parts(operand).into_iter().chain(is_bracketed.then_some(operand))
        });
        parts.collect()
    }

    /// The largest parts that are always evaluated, the same in every lane, and read from memory or
    /// computed.
    fn shared_parts<'e>(&self, expr: &'e Expr) -> Vec<&'e Expr> {
        if self.scope.program.varies(expr, self.level()) {
            let certain = expr.operands().into_iter().take(expr.certain_operands());
            return certain.flat_map(|operand| self.shared_parts(operand)).collect();
        }
        let is_cell = expr.as_load().is_some_and(|access| {
            !access.subscripts.is_empty() || self.scope.program.region.writes(access.variable)
        });
        Vec::from_iter((is_cell || !expr.operands().is_empty()).then_some(expr))
    }
}
