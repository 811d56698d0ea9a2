CALL () {
@query
}
WITH * WHERE n:@label AND @where
