"""An online dialogue-state tracker."""
