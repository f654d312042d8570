import "circle" as again;
