"""The Python side of ecphor: it trains models and judges what the C++ library recalls."""
