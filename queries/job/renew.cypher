RETURN true AS answer
