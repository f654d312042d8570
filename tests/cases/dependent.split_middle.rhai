// expect: refuse
// says: there is no statement "middle" here
split_middle("middle", "i");
