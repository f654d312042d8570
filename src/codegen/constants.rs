//! In a version for one value of a scalar, the constant takes the scalar's place.

use super::Result;
use super::program::Program;
use crate::ir::{Access, Expr};

pub fn propagate(program: &mut Program) -> Result<()> {
    for (switch, is_on) in program.region.each_switch() {
        let scalar = Expr::load(Access::new(switch.variable, []), switch.ty);
        let rule = |part: &Expr| (*part == scalar).then(|| switch.constant());
        for task in 0..program.tasks.len() {
            if (program.leaf(task).domain.clone() & &program.schedule.known).implies(&is_on)? {
                program.rewrite(task, |action| action.rewrite(&rule));
            }
        }
    }
    Ok(())
}
