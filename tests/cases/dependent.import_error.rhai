// expect: refuse
// says: not 0 (in 
// says: blocks.rhai, line 2)
import "imported/blocks" as blocks;
blocks::cut("cycle", 0);
