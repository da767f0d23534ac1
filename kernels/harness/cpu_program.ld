/* The constructors of a user's global objects are host code, and must not run when the kernels are loaded. */
SECTIONS { /DISCARD/ : { *(.init_array .init_array.*) } } INSERT BEFORE .text;
