package passes

var Verify = verify
