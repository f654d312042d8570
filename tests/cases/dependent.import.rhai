// expect: refuse
// says: blocks.rhai, line 6) would change the result
import "imported/blocks" as blocks;
blocks::flip("cycle");
