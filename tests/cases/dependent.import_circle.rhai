// expect: refuse
// says: import itself?
import "imported/circle" as circle;
