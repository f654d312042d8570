//! Code that finds the memory which the region touches of one variable.

use itertools::Itertools;

use super::inspector::{Inspectors, groups, kept_first};
use crate::codegen::Result;
use crate::codegen::c::{Printer, Scope};
use crate::ir::{
    Access, Action, Affine, BinaryOp, Bound, Expr, ExprKind, Names, Region, Storage, Subscript,
    Text, Type, VariableId,
};

/// The cells of a row's record: its first and last column, and whether it is touched.
pub const RECORD_CELLS: i64 = 3;
const PERHAPS_TOUCHED: i64 = 1;
const SURELY_TOUCHED: i64 = 2;

/// The names of the first and the last position that the region touches in a dimension.
fn ends(scope: &Scope, id: VariableId, dimension: usize) -> [String; 2] {
    let name = &scope.program.region[id].name;
    ["first", "last"].map(|end| scope.helpers.reserved(&format!("{end}{}_{name}", dimension + 1)))
}

fn count(scope: &Scope, id: VariableId, dimension: usize) -> Text {
    let [first, last] = ends(scope, id, dimension);
    Text::atom(format!("({last} - {first} + 1)"))
}

/// The first and the last position that an array's subscripts reach in a dimension, and whether
/// some can only be known by running them.
pub fn affine_ends(
    region: &Region,
    id: VariableId,
    dimension: usize,
) -> Result<(Option<[Bound; 2]>, bool)> {
    let (mut ranges, mut has_computed) = (Vec::new(), false);
    for (statement, _, accesses) in groups(region, id, |_, _| ()) {
        for access in accesses {
            match &access.subscripts[dimension] {
                Subscript::Affine(at) => ranges.extend(range(region, statement, at, &[])?),
                Subscript::Computed(_) if let Some(length) = row_length(region, id, dimension) => {
                    ranges.push((0.into(), (length.clone() - 1).into()))
                }
                Subscript::Computed(_) => has_computed = true,
            }
        }
    }
    let (lowest, highest): (Vec<_>, Vec<_>) = ranges.into_iter().unzip();
    Ok((Bound::least(lowest).zip(Bound::greatest(highest)).map(Into::into), has_computed))
}

/// The declared length of a dimension, within which any subscript must stay.
fn row_length(region: &Region, id: VariableId, dimension: usize) -> Option<&Affine> {
    let Storage::Array { extents } = &region[id].storage else { return None };
    extents.get(dimension.checked_sub(1)?)
}

/// Declares the [`ends`] of an array's first `dimensions`.
fn declare_box(
    printer: &mut Printer,
    scope: &Scope,
    inspectors: &mut Inspectors,
    id: VariableId,
    dimensions: usize,
) -> Result<()> {
    let region = scope.program.region;
    let is_computed = |access: &Access| {
        (0..dimensions).any(|at| {
            access.subscripts[at].as_affine().is_none() && row_length(region, id, at).is_none()
        })
    };
    let groups = groups(region, id, |_, access| is_computed(access));
    let mut inspected = Vec::new();
    for dimension in 0..dimensions {
        let (known, has_computed) = affine_ends(region, id, dimension)?;
        let none = if has_computed { ["__LONG_MAX__", "-__LONG_MAX__"] } else { ["0", "0"] };
        let [low, high] = known
            .map_or(none.map(String::from), |ends| ends.map(|end| scope.bound(&end).to_string()));
        let names = ends(scope, id, dimension);
        printer.line(format!("long {} = {low}, {} = {high};", names[0], names[1]));
        inspected.extend(
            has_computed
                .then(|| (dimension, names.map(|it| inspectors.share(&it, Storage::Scalar)))),
        );
    }
    let note = |access: &Access, _| {
        let own = inspected.iter().filter(|_| access.variable == id);
        let each = own.filter_map(|(dimension, ends)| match &access.subscripts[*dimension] {
            Subscript::Computed(at) => Some(widen(
                ends.map(|end| Access::new(end, [])),
                [at.cast(Type::I64), at.cast(Type::I64)],
                None,
            )),
            Subscript::Affine(_) => None,
        });
        each.flatten().collect()
    };
    for (statement, ..) in groups.iter().filter(|(_, is_computed, _)| *is_computed) {
        printer.line(inspectors.call(id, *statement, &note)?);
    }
    for (dimension, _) in inspected {
        let [first, last] = ends(scope, id, dimension);
        printer.line(format!("if ({first} > {last}) {first} = {last} = 0;"));
    }
    Ok(())
}

/// Bounds on a position while the counters at the `kept` levels stand still, in terms of those.
fn range(
    region: &Region,
    statement: usize,
    position: &Affine,
    kept: &[usize],
) -> Result<Option<(Bound, Bound)>> {
    let order = kept_first(kept, region.schedule.leaves[statement].depth());
    let found = region
        .domain(statement)
        .substitute(&order)
        .range(&position.substitute(&order), kept.len())?;
    let back =
        |bound: Bound| bound.map(&|value| value.map_levels(|level| Affine::level(kept[level])));
    Ok(found.map(|(low, high)| (back(low), back(high))))
}

/// Declares the address of the first byte of a variable that the region touches, and that of the
/// byte after the last. Gives their names.
pub fn declare_extent(
    printer: &mut Printer,
    scope: &Scope,
    inspectors: &mut Inspectors,
    id: VariableId,
) -> Result<[String; 2]> {
    let variable = &scope.program.region[id];
    declare_box(printer, scope, inspectors, id, variable.rank())?;
    let rows = scope.row_lengths(id).unwrap_or_default();
    let names =
        ["low", "high"].map(|end| scope.helpers.reserved(&format!("{end}_{}", variable.name)));
    for (end, name) in names.iter().enumerate() {
        let corner = (0..variable.rank())
            .map(|it| Text::atom(&ends(scope, id, it)[end]).cast("unsigned long"));
        let address = byte(&scope.variable(id), Text::flat(&rows, corner), end == 1, variable.ty);
        printer.line(format!("const unsigned long {name} = {address};"));
    }
    Ok(names)
}

/// The address of the cell at `position`, or of the byte after it.
fn byte(start: &str, position: Text, after: bool, ty: Type) -> String {
    let bytes = position.binary(BinaryOp::Multiply, &Text::atom(ty.bytes().to_string()));
    let more = if after { format!(" + {}", ty.bytes()) } else { String::new() };
    format!("(unsigned long){start} + {bytes}{more}")
}

/// An array behind row pointers, with a record for each row in the box that the region touches.
pub struct Rows {
    pub id: VariableId,
    /// The name of the number of records.
    pub count: String,
    /// The name of the first.
    pub records: String,
}

impl Rows {
    /// Declares the box and the number of records.
    pub fn declare(
        printer: &mut Printer,
        scope: &Scope,
        inspectors: &mut Inspectors,
        id: VariableId,
    ) -> Result<Self> {
        let variable = &scope.program.region[id];
        let tables = variable.rank() - 1;
        declare_box(printer, scope, inspectors, id, tables)?;
        let [total, records] = ["rows", "records"]
            .map(|it| scope.helpers.reserved(&format!("{it}_{}", variable.name)));
        for [first, last] in (0..tables).map(|dimension| ends(scope, id, dimension)) {
            printer.line(format!("if ({last} < {first}) {last} = {first};"));
        }
        let counts = || (0..tables).map(|dimension| count(scope, id, dimension));
        printer.line(format!("if (1.0 * {} > 1e10) return 0;", counts().join(" * ")));
        printer.line(format!("const long {total} = {};", counts().join(" * ")));
        Ok(Self { id, count: total, records })
    }

    /// Fills in the records, which start as zeros.
    pub fn inspect(
        &self,
        printer: &mut Printer,
        scope: &Scope,
        inspectors: &mut Inspectors,
    ) -> Result<()> {
        let region = scope.program.region;
        let tables = region[self.id].rank() - 1;
        let records = inspectors.share(&self.records, Storage::Array { extents: Vec::new() });
        let mut shared = |name: String| {
            Expr::load(Access::new(inspectors.share(&name, Storage::Invariant), []), Type::I64)
        };
        let corners = (0..tables)
            .map(|dimension| ends(scope, self.id, dimension).map(&mut shared))
            .collect_vec();
        let row_levels = |statement: usize, access: &Access| {
            let row =
                Access { variable: self.id, subscripts: access.subscripts[..tables].to_vec() };
            (0..region.schedule.leaves[statement].depth())
                .filter(|level| row.uses(*level))
                .collect_vec()
        };
        for (statement, levels, accesses) in groups(region, self.id, row_levels) {
            let mut columns = Vec::new();
            for access in &accesses {
                columns.push(match &access.subscripts[tables] {
                    Subscript::Affine(at)
                        if let Some((low, high)) = range(region, statement, at, &levels)? =>
                    {
                        [evaluated(&low), evaluated(&high)]
                    }
                    column => [position(column), position(column)],
                });
            }
            let note = |access: &Access, is_sure: bool| {
                let Some(at) = accesses.iter().position(|it| *it == access) else {
                    return Vec::new();
                };
                let row = access.subscripts.iter().zip(&corners).fold(
                    index(0),
                    |before, (at, [first, last])| {
                        let count = long(
                            BinaryOp::Add,
                            long(BinaryOp::Subtract, last.clone(), first.clone()),
                            index(1),
                        );
                        let own = long(BinaryOp::Subtract, position(at), first.clone());
                        if before == index(0) {
                            own
                        } else {
                            long(BinaryOp::Add, long(BinaryOp::Multiply, before, count), own)
                        }
                    },
                );
                let [first, last, state] = [0, 1, 2].map(|cell| {
                    let at = long(
                        BinaryOp::Add,
                        long(BinaryOp::Multiply, index(RECORD_CELLS), row.clone()),
                        index(cell),
                    );
                    Access { variable: records, subscripts: vec![Subscript::Computed(at)] }
                });
                let seen = Expr::load(state.clone(), Type::I64);
                let mark = index(if is_sure { SURELY_TOUCHED } else { PERHAPS_TOUCHED });
                let mut actions = widen([first, last], columns[at].clone(), Some(&seen));
                actions.push(Action::Assign {
                    target: state,
                    value: long(BinaryOp::BitOr, seen, mark),
                });
                actions
            };
            printer.line(inspectors.call(self.id, statement, &note)?);
        }
        Ok(())
    }

    /// Runs `add` on each touched row and each pointer on the way to it, with the range of its bytes
    /// and whether it is a row. Sets `unsure` for a row whose pointer the region may never read.
    pub fn gather(
        &self,
        printer: &mut Printer,
        scope: &Scope,
        unsure: &str,
        add: impl Fn([String; 2], bool) -> String,
    ) {
        let variable = &scope.program.region[self.id];
        let tables = variable.rank() - 1;
        let [at, record] = ["row", "record"].map(|name| scope.helpers.reserved(name));
        printer.block(format!("for (long {at} = 0; {at} < {}; {at}++)", self.count), |printer| {
            printer
                .line(format!("const long *{record} = {} + {RECORD_CELLS} * {at};", self.records));
            printer.line(format!("{unsure} |= {record}[2] == {PERHAPS_TOUCHED};"));
            printer.line(format!("if ({record}[2] < {SURELY_TOUCHED}) continue;"));
            let mut pointer = format!(
                "(({} {}){})",
                variable.ty.c_name(),
                "*".repeat(tables + 1),
                scope.variable(self.id)
            );
            for dimension in 0..tables {
                let inner = (dimension + 1..tables)
                    .map(|it| format!(" / {}", count(scope, self.id, it)))
                    .join("");
                let ([first, _], own) =
                    (ends(scope, self.id, dimension), count(scope, self.id, dimension));
                pointer += &format!("[{first} + {at}{inner} % {own}]");
                printer.line(add(
                    [false, true].map(|after| {
                        byte(&format!("&{pointer}"), Text::atom("0"), after, Type::U64)
                    }),
                    false,
                ));
            }
            let column = |end: usize| Text::atom(format!("{record}[{end}]")).cast("unsigned long");
            printer.line(add(
                [0, 1].map(|end| byte(&pointer, column(end), end == 1, variable.ty)),
                true,
            ));
        });
    }
}

/// Moves two cells out to a lower and an upper value. They hold nothing while `seen` is zero.
fn widen(cells: [Access; 2], values: [Expr; 2], seen: Option<&Expr>) -> Vec<Action> {
    let each = cells.into_iter().zip(values).zip([BinaryOp::Less, BinaryOp::Greater]);
    each.map(|((target, value), beyond)| {
        let moved = extreme(beyond, value.clone(), Expr::load(target.clone(), Type::I64));
        let value = match seen {
            Some(seen) => select(seen.clone(), moved, value),
            None => moved,
        };
        Action::Assign { target, value }
    })
    .collect()
}

fn index(value: impl Into<Affine>) -> Expr {
    Expr { kind: ExprKind::Index(value.into()), ty: Type::I64 }
}

fn position(subscript: &Subscript) -> Expr {
    match subscript {
        Subscript::Affine(at) => index(at),
        Subscript::Computed(at) => at.cast(Type::I64),
    }
}

fn long(operator: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr::binary(operator, left, right, Type::I64)
}

fn select(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr { kind: ExprKind::Select(test.into(), then.into(), otherwise.into()), ty: Type::I64 }
}

fn extreme(beyond: BinaryOp, a: Expr, b: Expr) -> Expr {
    select(Expr::binary(beyond, a.clone(), b.clone(), Type::I32), a, b)
}

fn evaluated(bound: &Bound) -> Expr {
    let (beyond, parts) = match bound {
        Bound::Affine(value) => return index(value),
        Bound::Min(parts) => (BinaryOp::Less, parts),
        Bound::Max(parts) => (BinaryOp::Greater, parts),
    };
    parts.iter().map(evaluated).reduce(|a, b| extreme(beyond, a, b)).unwrap_or(index(0))
}
