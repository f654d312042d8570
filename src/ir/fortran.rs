//! What all that write Fortran share: its types, its lines, and the head of a kernel's entry.

use itertools::Itertools;

use super::{Affine, Region, Storage, Type, VariableId};
use crate::toolchain::SourceForm;

impl Type {
    /// Its name in Fortran, where integers have a sign whether they want one or not.
    pub fn fortran_name(self) -> String {
        format!("{}({})", if self.is_float() { "real" } else { "integer" }, self.fortran_kind())
    }

    /// Its kind number in Fortran.
    pub fn fortran_kind(self) -> usize {
        if self == Self::LongDouble { 10 } else { self.bytes() }
    }
}

impl Region {
    /// Whether a variable is `logical` in memory, though its values are integers here.
    pub fn is_logical(&self, id: VariableId) -> bool {
        self.site.fortran.as_ref().is_some_and(|site| site.logicals.contains(&id))
    }

    /// Where the user's subscripts of a variable start, slowest first.
    pub fn lower_bounds(&self, id: VariableId) -> Vec<Affine> {
        let known = self.site.fortran.as_ref().and_then(|site| site.lower_bounds.get(&id));
        known.cloned().unwrap_or_else(|| vec![1.into(); self[id].rank()])
    }

    /// The type that a variable has in a Fortran source.
    pub fn fortran_type(&self, id: VariableId) -> String {
        match self.is_logical(id) {
            true => format!("logical({})", self[id].ty.fortran_kind()),
            false => self[id].ty.fortran_name(),
        }
    }

    /// `subroutine`, and before it `pure` if the region's place needs that.
    pub fn fortran_subroutine(&self) -> &'static str {
        let is_pure = self.site.fortran.as_ref().is_some_and(|site| site.is_pure);
        if is_pure { "pure subroutine" } else { "subroutine" }
    }

    /// The declarations of what a Fortran entry takes, by these names: a flag that it sets if it has
    /// done the work, each parameter, and each of the [arguments](Self::arguments).
    pub fn fortran_dummies(&self, names: &[String]) -> Vec<String> {
        let arguments = self.arguments().map(|(id, variable)| {
            let is_written = variable.storage == Storage::Scalar || self.writes(id);
            let intent = if is_written { "inout" } else { "in" };
            let shape = if variable.rank() > 0 { "(*)" } else { "" };
            (format!("{}, intent({intent})", self.fortran_type(id)), shape)
        });
        let sizes = self.parameters.iter().map(|_| ("integer(8), intent(in)".to_owned(), ""));
        let all = [("logical, intent(out)".to_owned(), "")].into_iter().chain(sizes);
        let runs = all.chain(arguments).zip(names).chunk_by(|((ty, _), _)| ty.clone());
        let runs = runs.into_iter().map(|(ty, run)| {
            format!("{ty} :: {}", run.map(|((_, shape), name)| format!("{name}{shape}")).join(", "))
        });
        runs.collect()
    }
}

/// A function that gives the address of a cell of type `ty`.
pub fn fortran_address_function(name: &str, ty: &str) -> String {
    format!(
        "pure integer(8) function {name}(tw_cell)\n  \
           use, intrinsic :: iso_c_binding, only: c_loc\n  \
           {ty}, intent(in), target :: tw_cell\n  \
           {name} = transfer(c_loc(tw_cell), 0_8)\n\
         end function"
    )
}

impl SourceForm {
    /// Lays out text that has a whole statement, directive or comment on each line, however long.
    pub fn lay_out(self, text: &str) -> String {
        text.lines().map(|line| self.lines_of(line)).collect()
    }

    fn lines_of(self, line: &str) -> String {
        let text = line.trim_start();
        let blanks = " ".repeat((line.len() - text.len()).min(self.width() / 3));
        let margin = if self.is_fixed { "      " } else { "" };
        match text.split_once(' ') {
            _ if text.is_empty() || text.starts_with('#') => format!("{text}\n"),
            Some(("!", words)) => {
                let start = format!("{margin}{blanks}! ");
                Self { is_fixed: true, ..self }.wrap([&start, &start], words)
            }
            Some((sentinel, words)) if sentinel.starts_with('!') => {
                let start = match self.is_fixed {
                    true => format!("{sentinel:5}"),
                    false => format!("{blanks}{sentinel}"),
                };
                self.wrap([&format!("{start} "), &format!("{start}& ")], words)
            }
            _ if self.is_fixed => {
                self.wrap([&format!("{margin}{blanks}"), &format!("     &{blanks}    ")], text)
            }
            _ => self.wrap([&blanks, &format!("{blanks}    &")], text),
        }
    }

    fn width(self) -> usize {
        const READABLE: usize = 100;
        self.line_length.min(READABLE)
    }

    fn wrap(self, [first, next]: [&str; 2], text: &str) -> String {
        let (mut lines, mut start, mut rest) = (String::new(), first, text);
        while start.len() + rest.len() > self.width() {
            let room = self.width().saturating_sub(start.len() + 2).max(4);
            let fits = &rest[..rest.floor_char_boundary(room)];
            // The preprocessor would not know the halves of a macro's name.
            let cut = fits.rfind(' ').or(fits.rfind(['(', ')', ',', '*', '+', '-', '%']));
            let (line, later) = rest.split_at(cut.map_or(fits.len(), |at| at + 1));
            let line = if self.is_fixed { line.trim_end().to_owned() } else { format!("{line}&") };
            // In fixed form, gfortran lets no statement begin on a continuation line.
            let ended = line.strip_suffix(';');
            lines += &format!("{start}{}\n", ended.unwrap_or(&line));
            (start, rest) = (if ended.is_some() { first } else { next }, later);
        }
        format!("{lines}{start}{rest}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_statement_begins_on_a_fixed_continuation_line() {
        let form = SourceForm { is_fixed: true, line_length: 32, is_preprocessed: false };
        let lines = form.lay_out("do l = 0, 7; a(l) = 10; end do");
        assert_eq!(lines, "      do l = 0, 7; a(l) = 10\n      end do\n");
    }

    #[test]
    fn long_lines_are_continued_in_either_form() {
        let text =
            "  sum = alpha * one(i) + beta * two(i)\n  !$omp parallel do schedule(static, 4)";
        let narrow = |is_fixed| SourceForm { is_fixed, line_length: 32, is_preprocessed: false };
        assert_eq!(
            narrow(false).lay_out(text).lines().collect_vec(),
            [
                "  sum = alpha * one(i) + beta &",
                "      &* two(i)",
                "  !$omp parallel do &",
                "  !$omp& schedule(static, 4)"
            ]
        );
        assert_eq!(
            narrow(true).lay_out(text).lines().collect_vec(),
            [
                "        sum = alpha * one(i)",
                "     &      + beta * two(i)",
                "!$omp parallel do",
                "!$omp& schedule(static, 4)"
            ]
        );
    }
}
