// expect: refuse
// says: there is no loop or size "size" here
specialize("sweep", "size", 4);
